#include "testing/triage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "testing/model_shrinker.hpp"

namespace vervet::testing {
namespace {

class Triage {
 public:
  Triage(const System& system, SystemUnderTest& sut, TestRules rules, Budget& budget, FailingRun& failure)
      : system_(system),
        connection_(sut.connection()),
        budget_(budget),
        replayer_(system, sut, rules, budget),
        failure_(failure) {}

  /// A program that dies may take replies with it, so the real failure may be at one of the `unanswered` requests that
  /// were sent after the one that seemed to fail. This plays them all again in lockstep.
  void locate(const Requests& unanswered, const std::function<void(const Passed&)>& count) {
    const size_t words = system_.signature().words();
    std::vector<Passed> passed;
    std::vector<Word> states;
    size_t answered = 0;
    replayer_.session().on_passed = [&](const Passed& one) {
      if (++answered < failure_.run.size()) return;
      passed.push_back(one);
      states.insert(states.end(), one.expected.state, one.expected.state + words);
    };
    std::optional<FailingRun> found = replay_original(unanswered, 1);
    replayer_.session().on_passed = nullptr;
    if (!found || answered + 1 < failure_.run.size()) return;
    for (size_t i = 0; i < passed.size(); ++i) count({passed[i].request, passed[i].outcome, {&states[i * words]}});
    replace_original(std::move(*found));
  }

  /// Returns whether the shrunk failure repeats. `past` has the runs that came before it.
  bool shrink_and_confirm(std::span<const Request> past) {
    const FailingRun original = failure_;
    ModelShrinker shrinker(system_, replayer_, failure_, budget_);
    const bool has_shortcut = may_be_late() ? replay_with_a_watch() : shrinker.try_shortest_runs();
    if (!has_shortcut && original_ == Replay::NotTried) replay_original({}, tries_to_shrink);
    if (has_shortcut || original_ == Replay::Failed) shrinker.shrink_run();
    const bool is_confirmed = !has_vanished() && repeats();
    if (!is_confirmed && !shrink_on_new_processes(original, past)) return false;
    return !shrinker.shrink_values(connection_) || repeats();
  }

  /// Whether the very requests that failed have since passed.
  bool has_vanished() const { return original_ == Replay::Passed; }

 private:
  enum class Replay : uint8_t { NotTried, Failed, Passed, Strayed };

  std::optional<FailingRun> replay_original(const Requests& sequel, int tries) {
    const Mismatch::Cause cause = failure_.mismatch.cause;
    replayer_.set_patience(cause, cause == Mismatch::Cause::Hang ? Patience::ForCandidate : Patience::ForVerdict);
    Requests run = failure_.run;
    run.insert(run.end(), sequel.begin(), sequel.end());
    std::optional<FailingRun> found = replayer_.attempt(run, true, tries);
    original_ = replayer_.strayed() ? Replay::Strayed : Replay::Passed;
    if (found) original_ = Replay::Failed;
    return found;
  }

  bool may_be_late() {
    return replayer_.session().has_spontaneous_actions() && failure_.mismatch.cause == Mismatch::Cause::Difference;
  }

  /// The difference may have come by itself, and would then miss a run that ends as soon as this one. So a watch is
  /// added after the last request, or else before it. Returns whether one of the shortest such runs fails, or the whole
  /// one.
  bool replay_with_a_watch() {
    const Request watch{Request::Kind::Observe};
    for (const ptrdiff_t from_end : {0, 1}) {
      if (from_end == 0 && is_an_acceptance(failure_.mismatch)) continue;
      FailingRun guess = failure_;
      if (std::ssize(guess.run) <= from_end) break;
      if (guess.run.back() != watch) guess.run.insert(guess.run.end() - from_end, watch);
      std::optional<FailingRun> found = ModelShrinker(system_, replayer_, guess, budget_).try_shortest_runs()
                                            ? guess
                                            : replayer_.attempt(guess.run, true, tries_to_shrink);
      if (!found || found->mismatch.cause != failure_.mismatch.cause) continue;
      failure_.replace_with(std::move(*found));
      return true;
    }
    return false;
  }

  /// What a reset leaves behind may have made short runs fail, or an earlier run may be the real cause. This starts
  /// again from the original run, and returns whether it comes to a failure that repeats.
  bool shrink_on_new_processes(const FailingRun& original, std::span<const Request> past) {
    FailingRun doubtful = std::exchange(failure_, original);
    const bool was_shortened = !has_vanished() && doubtful.run != original.run;
    if (!(was_shortened && repeats()) && !find_earlier_cause(past)) {
      failure_ = std::move(doubtful);
      return false;
    }
    replayer_.restarts_each_time = was_shortened || failure_.mismatch.cause != Mismatch::Cause::BadReply;
    ModelShrinker(system_, replayer_, failure_, budget_).shrink_run();
    return repeats();
  }

  /// A leak, or what a reset leaves behind, shows only after the run that caused it. This looks ever further back for
  /// earlier runs after which the failure happens, and halves those down to one.
  bool find_earlier_cause(std::span<const Request> past) {
    replayer_.set_patience(failure_.mismatch.cause, Patience::ForVerdict);
    std::vector<size_t> bounds;
    for (size_t i = 0; i <= past.size(); ++i) {
      if (i == past.size() || past[i].kind == Request::Kind::Start) bounds.push_back(i);
    }
    const double deadline = budget_.seconds() + most_seconds_a_stage;
    std::optional<FailingRun> found;
    const auto fails_after = [&](size_t first, size_t end) {
      if (budget_.seconds() > deadline) return false;
      Requests requests(past.data() + bounds[first], past.data() + bounds[end]);
      requests.insert(requests.end(), failure_.run.begin(), failure_.run.end());
      replayer_.session().abandon(true);
      found = replayer_.attempt(requests, false, 1);
      return found && found->mismatch.cause == failure_.mismatch.cause;
    };
    size_t end = bounds.size() - 1;
    size_t width = 1;
    while (end > 0 && !fails_after(end - width, end)) {
      end -= width;
      width = std::min(2 * width, end);
    }
    if (end == 0) return false;
    size_t first = end - width;
    while (end - first > 1) {
      const size_t middle = std::midpoint(first, end);
      if (fails_after(first, middle)) {
        end = middle;
      } else {
        first = middle;
      }
    }
    if (!fails_after(first, end)) return false;
    replace_original(std::move(*found));
    return true;
  }

  /// Whether the run fails each time, the first time in a new process.
  bool repeats() {
    constexpr int most_replays = 10;
    constexpr int tries_to_confirm = 200;
    constexpr double long_watch = 10;
    replayer_.set_patience(failure_.mismatch.cause, Patience::ForVerdict);
    const double deadline = budget_.seconds() + 0.5;
    for (int replays = 0; replays < most_replays && budget_.seconds() < deadline; ++replays) {
      replayer_.session().abandon(replays == 0);
      // A watch ends as soon as the difference shows, so a long one costs little here, and outlasts a loaded machine.
      replayer_.watch_factor = long_watch;
      std::optional<FailingRun> again = replayer_.attempt(failure_.run, true, tries_to_confirm);
      replayer_.watch_factor = 1;
      if (!again) return false;
      if (replays == 0 && (!may_be_late() || again->run.size() <= failure_.run.size()))
        failure_.replace_with(std::move(*again));
    }
    return true;
  }

  void replace_original(FailingRun found) {
    failure_.replace_with(std::move(found));
    failure_.original_length = failure_.run.size() - 1;
  }

  const System& system_;
  Connection& connection_;
  Budget& budget_;
  Replayer replayer_;
  FailingRun& failure_;
  /// What happened when the original run was played again.
  Replay original_ = Replay::NotTried;
};

}  // namespace

TriagedFailure triage(const System& system, SystemUnderTest& sut, Session& failed, const Mismatch& mismatch,
                      TestRules rules, Budget& budget, const std::function<void(const Passed&)>& count) {
  TriagedFailure result{failure_of(failed, sut.connection(), mismatch, short_silence), failed.run().back()};
  FailingRun& failure = result.failure;
  failure.original_length = failure.run.size() - 1;
  budget.report_activity("shrinking");
  try {
    const Requests unanswered = failed.abandon(false);
    Triage stages(system, sut, rules, budget, failure);
    const bool came_as_a_reply =
        mismatch.cause == Mismatch::Cause::Difference || mismatch.cause == Mismatch::Cause::Error;
    if (!came_as_a_reply && !unanswered.empty()) stages.locate(unanswered, count);
    result.first_failed = failure.run.back();
    failure.flaky = !stages.shrink_and_confirm(failed.past());
    if (failure.flaky)
      failure.notes.emplace_back("it depends on chance, on timing, or on something that a reset leaves behind");
    if (failure.flaky && stages.has_vanished() && !unanswered.empty())
      failure.notes.emplace_back(
          "requests were sent ahead of the replies; if the program cannot take that, use --lockstep");
  } catch (const Stopped&) {
    failure.notes.push_back(budget.interrupted() ? "shrinking was interrupted"
                                                 : "shrinking stopped: " + budget.why_stopped());
  } catch (const std::bad_alloc&) {
    failure.notes.push_back("shrinking stopped: " + budget.why_out_of_memory());
  } catch (const InputError& error) {
    failure.notes.push_back(fmt::format("it could not be replayed: {}", error.what()));
  }
  return result;
}

}  // namespace vervet::testing
