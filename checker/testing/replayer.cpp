#include "testing/replayer.hpp"

namespace vervet::testing {

FailingRun failure_of(const Session& session, SystemUnderTest& subject, const Mismatch& mismatch, double silence) {
  FailingRun failure{.run = session.run(), .mismatch = mismatch, .log = subject.log()};
  try {
    if (silence > 0 && mismatch.cause == Mismatch::Cause::Difference) subject.expect_silence(silence);
  } catch (const TestFailure& out_of_step) {
    failure.mismatch = out_of_step.mismatch;
  } catch (const Stopped&) {
    return failure;
  }
  return failure;
}

Replayer::Replayer(const System& system, SystemUnderTest& subject, Rules rules, Budget& budget)
    : system_(system),
      subject_(subject),
      rules_(rules),
      budget_(budget),
      session_(system, subject, rules.compares, budget.limits().interrupt) {
  session_.joins_runs = true;
}

std::optional<FailingRun> Replayer::attempt(const Requests& run, size_t lockstep_from, int tries) {
  for (strayed_ = true; strayed_ && tries-- > 0;) {
    if (budget_.interrupted()) throw Stopped();
    session_.abandon(afresh);
    strayed_ = false;
    try {
      for (size_t position = 0; position < run.size(); ++position) {
        if (position == lockstep_from) session_.settle();
        session_.lockstep = position >= lockstep_from;
        Request request = run[position];
        if (strayed_ && !repair(session_.model(), request)) continue;
        ++moves_played_;
        const std::optional<StepId> taken = session_.play(request);
        if (!taken) break;
        strayed_ |= *taken != request.step;
      }
      session_.settle();
      if (silence_ > 0) subject_.expect_silence(silence_);
    } catch (const TestFailure& failed) {
      return failure_of(session_, subject_, failed.mismatch, silence_);
    }
  }
  return std::nullopt;
}

void Replayer::set_patience(Mismatch::Cause sought, bool is_verdict) {
  using enum Mismatch::Cause;
  constexpr double long_silence = 0.5;
  subject_.set_impatient(!is_verdict && (sought == Hang || sought == BadReply));
  silence_ = sought != BadReply ? 0 : is_verdict ? long_silence : short_silence;
}

bool Replayer::repair(Tracker& model, Request& request) const {
  if (request.kind == Request::Kind::Undo) return model.can_undo();
  if (request.kind == Request::Kind::Redo) return model.can_redo();
  if (!request.has_step()) return true;
  const std::optional<StepId> enabled = model.enabled_like(request.step);
  request.step = enabled.value_or(request.step);
  return enabled || (rules_.allows_disabled && request.kind == Request::Kind::Step);
}

}  // namespace vervet::testing
