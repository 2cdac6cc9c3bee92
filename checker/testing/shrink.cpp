#include "testing/shrink.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "testing/reduce.hpp"

namespace vervet::testing {
namespace {

using Cause = Mismatch::Cause;

constexpr int tries_to_confirm = 200;
constexpr int most_replays = 10;
constexpr size_t last_in_lockstep = 1024;

/// Whether the failure came as a reply, and so is sure to belong to its request.
bool was_heard(const Mismatch& mismatch) {
  return mismatch.cause == Cause::Difference || mismatch.cause == Cause::Error;
}

/// Finds out which run a failure belongs to, and whether it repeats.
class Witness {
 public:
  Witness(Replayer& replayer, FailingRun& best) : replayer_(replayer), budget_(replayer.budget()), best_(best) {}

  /// Plays the failure again in lockstep, with the requests sent after it: a program that dies may take replies with
  /// it.
  bool locate(const Requests& unheard, const std::function<void(const Passed&)>& count) {
    replayer_.set_patience(best_.mismatch.cause, best_.mismatch.cause != Cause::Hang);
    Requests sent = best_.run;
    sent.insert(sent.end(), unheard.begin(), unheard.end());
    std::vector<std::pair<Passed, std::vector<Word>>> passed;
    size_t heard = 0;
    replayer_.session().on_passed = [&](const Passed& one) {
      if (++heard >= best_.run.size())
        passed.emplace_back(one, std::vector(one.state, one.state + replayer_.system().signature().words()));
    };
    std::optional<FailingRun> found = replayer_.attempt(
        sent, best_.run.size() - std::min(best_.run.size(), last_in_lockstep), unheard.empty() ? tries_to_shrink : 1);
    replayer_.session().on_passed = nullptr;
    vanished_ = !found && !replayer_.strayed();
    if (!found) return false;
    if (unheard.empty() || heard + 1 < best_.run.size()) return true;
    for (const auto& [one, state] : passed) count({one.request, one.outcome, state.data()});
    adopt(std::move(*found));
    return true;
  }

  /// A leak, or what a reset leaves behind, shows only after the run that caused it. Looks back ever further for
  /// earlier runs after which this one fails, and halves those down to one.
  bool blame(std::span<const Request> past) {
    replayer_.set_patience(best_.mismatch.cause, true);
    std::vector<size_t> bounds;
    for (size_t i = 0; i <= past.size(); ++i) {
      if (i == past.size() || past[i].kind == Request::Kind::Start) bounds.push_back(i);
    }
    const double deadline = budget_.seconds() + most_seconds_a_stage;
    std::optional<FailingRun> found;
    const auto fails_after = [&](size_t first, size_t end) {
      if (budget_.seconds() > deadline) return false;
      Requests requests(past.data() + bounds[first], past.data() + bounds[end]);
      requests.insert(requests.end(), best_.run.begin(), best_.run.end());
      replayer_.session().abandon(true);
      found = replayer_.attempt(requests, requests.size(), 1);
      return found && found->mismatch.cause == best_.mismatch.cause;
    };
    size_t end = bounds.size() - 1;
    size_t width = 1;
    for (; end > 0 && !fails_after(end - width, end); width = std::min(2 * width, end)) end -= width;
    if (end == 0) return false;
    size_t first = end - width;
    while (end - first > 1) {
      const size_t middle = std::midpoint(first, end);
      (fails_after(first, middle) ? end : first) = middle;
    }
    if (!fails_after(first, end)) return false;
    adopt(std::move(*found));
    return true;
  }

  /// Whether the very requests that failed have since passed.
  bool vanished() const { return vanished_; }

  /// Whether it fails each time, on a subject with no past.
  bool repeats() {
    replayer_.set_patience(best_.mismatch.cause, true);
    const double started = budget_.seconds();
    for (int replays = 0; replays < most_replays && budget_.seconds() < started + 0.5; ++replays) {
      replayer_.session().abandon(replays == 0);
      std::optional<FailingRun> again = replayer_.attempt(best_.run, 0, tries_to_confirm);
      if (!again) return false;
      if (replays == 0) best_.take_over(std::move(*again));
    }
    return true;
  }

 private:
  /// In place of the run that seemed to fail.
  void adopt(FailingRun found) {
    best_.take_over(std::move(found));
    best_.original_length = best_.run.size() - 1;
  }

  Replayer& replayer_;
  const Budget& budget_;
  FailingRun& best_;
  bool vanished_ = false;
};

}  // namespace

Shrunk shrink(const System& system, SystemUnderTest& subject, Session& failed, const Mismatch& mismatch, Rules rules,
              Budget& budget, const std::function<void(const Passed&)>& count) {
  Shrunk shrunk{failure_of(failed, subject, mismatch, short_silence), failed.run().back()};
  FailingRun& failure = shrunk.failure;
  failure.original_length = failure.run.size() - 1;
  budget.report_activity("shrinking");
  try {
    const Requests unheard = failed.abandon(false);
    Replayer replayer(system, subject, rules, budget);
    Witness witness(replayer, failure);
    const bool is_located = unheard.empty() || was_heard(mismatch);
    const bool has_repeated = !is_located && witness.locate(unheard, count);
    shrunk.first_failed = failure.run.back();
    const FailingRun original = failure;
    reduce(replayer, failure, [&] { return has_repeated || (is_located && witness.locate({}, count)); });
    bool repeats = !witness.vanished() && witness.repeats();
    if (!repeats) {
      // What a reset leaves behind may have made short runs fail, so start again, on a new subject each time.
      FailingRun doubtful = std::exchange(failure, original);
      const bool was_shortened = !witness.vanished() && doubtful.run != original.run;
      if ((was_shortened && witness.repeats()) || witness.blame(failed.past())) {
        replayer.afresh = was_shortened || failure.mismatch.cause != Cause::BadReply;
        reduce(replayer, failure, [] { return true; });
        repeats = witness.repeats();
      } else {
        failure = std::move(doubtful);
      }
    }
    failure.flaky = !repeats || (simplify_data(replayer, failure) && !witness.repeats());
    if (failure.flaky)
      failure.notes.emplace_back("it depends on chance, on timing, or on something that a reset leaves behind");
    if (failure.flaky && witness.vanished() && !unheard.empty())
      failure.notes.emplace_back(
          "requests were sent ahead of the replies; if the program cannot take that, use --lockstep");
  } catch (const Stopped&) {
    failure.notes.emplace_back("shrinking was interrupted");
  } catch (const InputError& error) {
    failure.notes.push_back(fmt::format("it could not be replayed: {}", error.what()));
  }
  return shrunk;
}

}  // namespace vervet::testing
