#include "testing/model_shrinker.hpp"

namespace vervet::testing {

ModelShrinker::ModelShrinker(const System& system, Replayer& replayer, FailingRun& best, Budget& budget)
    : RunShrinker(system, best, budget, {.steps = 5'000'000, .seconds = most_seconds_a_stage},
                  LazyStateGraph::long_search),
      replayer_(replayer) {}

bool ModelShrinker::shrink_values(Connection& connection) {
  bool changed = false;
  const auto still_fails = [&] {
    const bool fails = fails_alike(best().run);
    changed |= fails;
    return fails;
  };
  run_stage([&] { connection.shrink_values(still_fails); });
  return changed;
}

void ModelShrinker::run_stage(const std::function<void()>& stage) {
  replayer_.set_patience(best().mismatch.cause, Patience::ForCandidate);
  within_limits(stage);
}

bool ModelShrinker::mend(Oracle& model, Request& request) {
  return replayer_.mend(model, request) && !(request.has_step() && model.must_not_send(request.step));
}

bool ModelShrinker::fails_alike(const Requests& run) {
  spend(run.size());
  const Mismatch::Cause cause = best().mismatch.cause;
  const bool may_lose_replies = cause == Mismatch::Cause::Crash || cause == Mismatch::Cause::Hang;
  std::optional<FailingRun> found = replayer_.attempt(run, may_lose_replies, tries_to_shrink);
  if (!found || found->mismatch.cause != cause || is_simpler_run(signature(), best().run, found->run)) return false;
  if (run != best().run && found->run == best().run) return false;
  best().replace_with(std::move(*found));
  return true;
}

}  // namespace vervet::testing
