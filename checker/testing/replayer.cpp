#include "testing/replayer.hpp"

namespace vervet::testing {

Failure failure_of(const Session& session, SystemUnderTest& subject, const Complaint& complaint, double silence) {
  Failure failure{.run = session.run(), .complaint = complaint, .log = subject.log()};
  try {
    if (silence > 0 && complaint.cause == Complaint::Cause::Difference) subject.expect_silence(silence);
  } catch (const Misbehaved& out_of_step) {
    failure.complaint = out_of_step.complaint;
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

std::optional<Failure> Replayer::attempt(const Moves& run, size_t lockstep_from, int tries) {
  for (strayed_ = true; strayed_ && tries-- > 0;) {
    if (budget_.interrupted()) throw Stopped();
    session_.abandon(afresh);
    strayed_ = false;
    try {
      for (size_t position = 0; position < run.size(); ++position) {
        if (position == lockstep_from) session_.settle();
        session_.lockstep = position >= lockstep_from;
        Move move = run[position];
        if (strayed_ && !repair(session_.model(), move)) continue;
        ++moves_played_;
        const std::optional<StepId> taken = session_.play(move);
        if (!taken) break;
        strayed_ |= *taken != move.step;
      }
      session_.settle();
      if (silence_ > 0) subject_.expect_silence(silence_);
    } catch (const Misbehaved& misbehaved) {
      return failure_of(session_, subject_, misbehaved.complaint, silence_);
    }
  }
  return std::nullopt;
}

void Replayer::set_patience(Complaint::Cause sought, bool is_verdict) {
  using enum Complaint::Cause;
  constexpr double long_silence = 0.5;
  subject_.set_impatient(!is_verdict && (sought == Hang || sought == BadReply));
  silence_ = sought != BadReply ? 0 : is_verdict ? long_silence : short_silence;
}

bool Replayer::repair(Tracker& model, Move& move) const {
  if (move.kind == Move::Kind::Undo) return model.can_undo();
  if (move.kind == Move::Kind::Redo) return model.can_redo();
  if (!move.has_step()) return true;
  const std::optional<StepId> enabled = model.enabled_like(move.step);
  move.step = enabled.value_or(move.step);
  return enabled || (rules_.allows_disabled && move.kind == Move::Kind::Step);
}

}  // namespace vervet::testing
