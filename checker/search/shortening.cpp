#include "search/shortening.hpp"

#include <algorithm>
#include <deque>

#include "search/trace_reconstruction.hpp"
#include "system/expansion.hpp"

namespace vervet {
namespace {

class Shortener {
 public:
  Shortener(const TransitionSystem& system, const Trace& trace, const Candidate& end, const Budget& budget)
      : system_(system),
        end_(end),
        words_(system.signature().words()),
        last_state_(trace.state(last_position(trace))),
        last_step_(end.step != no_step ? trace.step(trace.length()) : no_step),
        state_(words_),
        next_(system.signature(), 1) {
    next_.stop = &budget.grace_flag();
    if (end.predicate) truths_ = truths_in(last_state_);
  }

  /// It goes backwards, so that a step is tried after all those that may need it. Returns the steps that are kept.
  std::vector<StepId> keep_needed(const Trace& trace) {
    std::deque<StepId> kept;
    for (size_t position = last_position(trace); position > 0; --position) {
      if (!ends_alike(trace.state(position - 1), kept)) kept.push_front(trace.step(position));
    }
    kept.push_front(trace.step(0));
    if (last_step_ != no_step) kept.push_back(last_step_);
    return {kept.begin(), kept.end()};
  }

 private:
  size_t last_position(const Trace& trace) const { return trace.length() - (end_.step != no_step ? 1 : 0); }

  bool ends_alike(const Word* from, const std::deque<StepId>& steps) {
    if (work_left_ <= 0) return false;
    std::copy_n(from, words_, state_.begin());
    for (const StepId step : steps) {
      if (!take(state_.data(), step)) return false;
      state_.swap(next_.states);
    }
    if (std::equal(state_.begin(), state_.end(), last_state_)) return true;
    if (end_.predicate) {
      // The same instances must be to blame, because the finding may already name one.
      return truths_in(state_.data()) == truths_;
    }
    if (last_step_ == no_step || take(state_.data(), last_step_) || next_.faults.empty()) return false;
    return !system_.step_fault(state_.data(), last_step_).is_cut;
  }

  /// Returns whether the step has a successor.
  bool take(const Word* state, StepId step) {
    work_left_ -= 8 + static_cast<int64_t>(words_);
    expand_all(system_, {state, 1}, range_of_one(step), next_, [] { return true; });
    return next_.count == 1;
  }

  /// The predicate's value for each instance, at the end of a run whose last step, if any, starts in this state.
  std::vector<Truth> truths_in(const Word* state) {
    if (last_step_ != no_step && !take(state, last_step_)) return {};
    const PredicateId predicate = end_.predicate.value_or(PredicateId{});
    work_left_ -= system_.signature().predicate(predicate).instances;
    const TransitionSource origin{0, last_step_};
    return system_.test_instances(predicate, {state, 1, &origin, next_.state(0), next_.result(0), next_.stop});
  }

  const TransitionSystem& system_;
  const Candidate& end_;
  size_t words_;
  const Word* last_state_;
  StepId last_step_;
  std::vector<Word> state_;
  Successors next_;
  std::vector<Truth> truths_;
  int64_t work_left_ = 100'000'000;
};

}  // namespace

Trace shortened(const TransitionSystem& system, const Trace& trace, const Candidate& end, Budget& budget) {
  if (end.level == before_starts) return trace;
  return replay_within(budget, system, Shortener(system, trace, end, budget).keep_needed(trace));
}

}  // namespace vervet
