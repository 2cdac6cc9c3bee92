#include "testing/replayer.hpp"

#include <algorithm>

namespace vervet::testing {

FailingRun failure_of(const Session& session, Connection& connection, const Mismatch& mismatch, double silence) {
  FailingRun failure{.run = session.run(), .mismatch = mismatch, .log = connection.log()};
  if (session.ids() != nullptr) failure.ids = session.ids()->history();
  try {
    if (silence > 0 && mismatch.cause == Mismatch::Cause::Difference) connection.expect_silence(silence);
  } catch (const TestFailure& out_of_step) {
    failure.mismatch = out_of_step.mismatch;
  } catch (const Stopped&) {
    return failure;
  }
  return failure;
}

Replayer::Replayer(const System& system, SystemUnderTest& sut, TestRules rules, const Budget& budget)
    : system_(system),
      connection_(sut.connection()),
      rules_(rules),
      budget_(budget),
      session_(system, sut, rules.compares, budget.grace_flag()) {
  session_.joins_runs = true;
  session_.risks_forbidden = rules.allows_disabled;
  connection_.stop_waiting_at(budget.grace_flag());
}

std::optional<FailingRun> Replayer::attempt(const Requests& run, bool ends_in_lockstep, int tries) {
  session_.watch_factor = watch_factor;
  std::optional<FailingRun> found = play_until_kept(run, ends_in_lockstep, tries);
  session_.watch_factor = 1;
  if (!found || !session_.has_spontaneous_actions()) return found;
  return with_watch(std::move(*found), tries);
}

FailingRun Replayer::with_watch(FailingRun seen, int tries) {
  constexpr int times_to_be_sure = 3;
  const Request watch{Request::Kind::Observe};
  const auto is_watched = [&](const Requests& run) { return run.back() == watch || run[run.size() - 2] == watch; };
  const auto fails = [&](const Requests& run) {
    std::optional<FailingRun> found = play_until_kept(run, true, tries);
    return found && found->mismatch.cause == Mismatch::Cause::Difference ? found : std::nullopt;
  };
  for (int times = 0; is_an_acceptance(seen.mismatch) && !is_watched(seen.run) && seen.run != fails_at_once_; ++times) {
    if (times == times_to_be_sure) return seen;
    if (!fails(seen.run)) break;
  }
  while (seen.mismatch.cause == Mismatch::Cause::Difference && seen.run.size() > 1 && !is_watched(seen.run) &&
         seen.run != fails_at_once_) {
    const auto is_late = [&](const std::optional<FailingRun>& found) {
      return found && (found->run.back() == watch || found->run.size() < seen.run.size());
    };
    // The last request may play no part, may cause the effect, or may be the only way to see it.
    Requests run = seen.run;
    run.back() = watch;
    std::optional<FailingRun> found = fails(run);
    run.insert(run.end() - 1, seen.run.back());
    for (int times = 0; times < times_to_be_sure && !is_late(found) && (found || times == 0); ++times)
      found = fails(run);
    if (!found) {
      std::swap(run.back(), run[run.size() - 2]);
      if (found = fails(run); found) return std::move(*found);
    }
    if (!is_late(found)) break;
    seen = std::move(*found);
  }
  fails_at_once_ = seen.run;
  return seen;
}

std::optional<FailingRun> Replayer::play_until_kept(const Requests& run, bool ends_in_lockstep, int tries) {
  // This is twice what a connection sends ahead, so the request that failed is among them.
  constexpr size_t last_in_lockstep = 2048;
  const size_t lockstep_from = run.size() - (ends_in_lockstep ? std::min(run.size(), last_in_lockstep) : 0);
  for (int tried = 0; tried < tries; ++tried) {
    if (budget_.interrupted()) throw Stopped();
    session_.abandon(restarts_each_time);
    try {
      play(run, lockstep_from);
    } catch (const TestFailure& failed) {
      FailingRun failure = failure_of(session_, connection_, failed.mismatch, silence_);
      drop_repeats(failure.run, std::span(run).first(played_));
      return failure;
    }
    if (!strayed_) break;
  }
  return std::nullopt;
}

void Replayer::drop_repeats(Requests& failed, std::span<const Request> asked) const {
  // The ids of a run are listed by the number of the request that gave them.
  if (!session_.has_spontaneous_actions() || session_.ids() != nullptr || strayed_ || asked.empty() ||
      asked.size() >= failed.size() || asked.back() != failed.back())
    return;
  const auto last_source = [&](std::span<const Request> run) {
    Oracle model(system_, &budget_.grace_flag());
    for (const Request request : run.first(run.size() - 1)) model.apply(request);
    return std::vector(model.state().begin(), model.state().end());
  };
  if (last_source(asked) == last_source(failed)) failed.assign(asked.begin(), asked.end());
}

void Replayer::play(const Requests& run, size_t lockstep_from) {
  strayed_ = false;
  session_.sends_undo = std::ranges::count(run, Request::Kind::Undo, &Request::kind) > 0;
  for (size_t position = 0; position < run.size(); ++position) {
    throw_if_set(&budget_.grace_flag());
    if (position == lockstep_from) session_.settle();
    session_.lockstep = position >= lockstep_from;
    played_ = position + 1;
    Request request = run[position];
    if (strayed_ && !mend(session_.model(), request)) continue;
    const std::optional<StepId> taken = session_.play(request);
    // A spontaneous step that the run lacks may have made the request impossible.
    strayed_ |=
        !taken && session_.has_spontaneous_actions() && !session_.waited_in_vain() && !session_.lacks_id(request);
    if (!taken) break;
    strayed_ |= *taken != request.step;
  }
  session_.settle();
  if (silence_ > 0) connection_.expect_silence(silence_);
}

void Replayer::set_patience(Mismatch::Cause sought, Patience patience) {
  using enum Mismatch::Cause;
  constexpr double long_silence = 0.5;
  const bool is_verdict = patience == Patience::ForVerdict;
  connection_.set_impatient(!is_verdict && (sought == Hang || sought == BadReply));
  silence_ = 0;
  if (sought == BadReply) silence_ = is_verdict ? long_silence : short_silence;
}

bool Replayer::mend(Oracle& model, Request& request) const {
  if (request.kind == Request::Kind::Undo) return model.can_undo();
  if (request.kind == Request::Kind::Redo) return model.can_redo();
  if (!request.has_step()) return true;
  const std::optional<StepId> enabled = model.enabled_like(request.step);
  request.step = enabled.value_or(request.step);
  return enabled ||
         (rules_.allows_disabled && request.kind == Request::Kind::Step && !model.must_not_send(request.step));
}

}  // namespace vervet::testing
