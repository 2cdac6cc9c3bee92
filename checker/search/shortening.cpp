#include "search/shortening.hpp"

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <string_view>
#include <unordered_map>

#include "search/trace_reconstruction.hpp"
#include "system/expansion.hpp"

namespace vervet {
namespace {

class Shortener {
 public:
  Shortener(const TransitionSystem& system, const Trace& trace, const Candidate& end, bool is_random,
            const Budget& budget)
      : system_(system),
        end_(end),
        words_(system.signature().words()),
        is_random_(is_random),
        last_state_(trace.state(last_position(trace))),
        last_step_(end.step != no_step ? trace.step(trace.length()) : no_step),
        state_(words_),
        next_(system.signature(), 1),
        work_left_(is_random ? 40'000'000 : 100'000'000) {
    next_.stop = &budget.grace_flag();
    if (end.predicate) truths_ = truths_in(last_state_);
  }

  bool has_work_left() const { return work_left_ > 0; }

  /// Tries to leave out `stretch` steps at a time. It goes backwards, so that a step is tried after all those that may
  /// need it. Returns the steps that are kept.
  std::vector<StepId> keep_needed(const Trace& trace, size_t stretch) {
    std::deque<StepId> kept;
    for (size_t position = last_position(trace); position > 0;) {
      const size_t before = position - std::min(position, stretch);
      if (ends_alike(trace.state(before), kept)) {
        kept.swap(taken_);
        position = before;
      }
      // Short stretches are tried at every place, because they are often the rounds of a loop.
      const size_t next = stretch <= 16 && position > before ? position - 1 : before;
      for (; position > next; --position) kept.push_front(trace.step(position));
    }
    kept.push_front(trace.step(0));
    if (last_step_ != no_step) kept.push_back(last_step_);
    return {kept.begin(), kept.end()};
  }

  /// From each state, it takes the step that leads to the latest state of the run.
  std::vector<StepId> take_shortcuts(const Trace& trace) {
    const auto bytes_of = [&](const Word* state) {
      return std::string_view(reinterpret_cast<const char*>(state), words_ * sizeof(Word));
    };
    std::unordered_map<std::string_view, size_t> latest;
    for (size_t position = 0; position <= last_position(trace); ++position)
      latest[bytes_of(trace.state(position))] = position;
    Successors all(system_.signature(), 64);
    all.stop = next_.stop;
    std::vector<StepId> steps{trace.step(0)};
    for (size_t position = latest[bytes_of(trace.state(0))]; position < last_position(trace);) {
      steps.push_back(no_step);
      expand_all(system_, {trace.state(position), 1}, system_.signature().steps, all, [&] {
        for (size_t row = 0; row < all.count; ++row) {
          const auto found = latest.find(bytes_of(all.state(row)));
          if (found == latest.end() || found->second <= position) continue;
          position = found->second;
          steps.back() = all.origins[row].step;
        }
        return true;
      });
      if (steps.back() == no_step) throw std::logic_error("a run does not replay");
    }
    if (last_step_ != no_step) steps.push_back(last_step_);
    return steps;
  }

 private:
  size_t last_position(const Trace& trace) const { return trace.length() - (end_.step != no_step ? 1 : 0); }

  /// It leaves the steps that it could take in `taken_`.
  bool ends_alike(const Word* from, const std::deque<StepId>& steps) {
    if (!has_work_left()) return false;
    std::copy_n(from, words_, state_.begin());
    taken_.clear();
    for (const StepId step : steps) {
      if (take(state_.data(), step)) {
        state_.swap(next_.states);
        taken_.push_back(step);
      } else if (!is_random_) {
        return false;
      }
    }
    if (std::equal(state_.begin(), state_.end(), last_state_)) return true;
    if (end_.predicate) {
      // The same instances must be to blame, because the finding may already name one.
      return truths_in(state_.data()) == truths_;
    }
    if (last_step_ == no_step || take(state_.data(), last_step_) || next_.faults.empty()) return false;
    return !system_.step_fault(state_.data(), last_step_).is_imposed_bound;
  }

  /// Returns whether the step has a successor.
  bool take(const Word* state, StepId step) {
    work_left_ -= 8 + static_cast<int64_t>(words_);
    expand_all(system_, {state, 1}, {number_of(step), number_of(step) + 1}, next_, [] { return true; });
    return next_.count == 1;
  }

  /// The predicate's value for each instance, at the end of a run whose last step, if any, starts in this state.
  std::vector<Truth> truths_in(const Word* state) {
    if (last_step_ != no_step && !take(state, last_step_)) return {};
    const PredicateId predicate = end_.predicate.value_or(PredicateId{});
    std::vector<Truth> truths(system_.signature().predicate(predicate).instances);
    work_left_ -= std::ssize(truths);
    const TransitionSource origin{0, last_step_};
    system_.test(predicate, {0, static_cast<uint32_t>(truths.size())},
                 {state, 1, &origin, next_.state(0), next_.result(0), next_.stop}, truths.data());
    throw_if_set(next_.stop);
    return truths;
  }

  const TransitionSystem& system_;
  const Candidate& end_;
  size_t words_;
  bool is_random_;
  const Word* last_state_;
  StepId last_step_;
  std::vector<Word> state_;
  Successors next_;
  std::vector<Truth> truths_;
  int64_t work_left_;
  std::deque<StepId> taken_;
};

}  // namespace

Trace shortened(const TransitionSystem& system, const Trace& trace, const Candidate& end, Budget& budget) {
  if (end.level == before_starts) return trace;
  return replay_within(budget, system, Shortener(system, trace, end, false, budget).keep_needed(trace, 1));
}

Trace shortened_random_run(const TransitionSystem& system, const Trace& trace, const Candidate& end, Budget& budget) {
  if (end.level == before_starts) return trace;
  const auto replay = [&](const std::vector<StepId>& steps) {
    return Trace::replay(system, steps, &budget.grace_flag());
  };
  Shortener shortener(system, trace, end, true, budget);
  Trace best = replay(shortener.take_shortcuts(trace));
  for (size_t before = SIZE_MAX; best.length() < before && shortener.has_work_left();) {
    before = best.length();
    // Single steps go first where the run is short enough to afford that, because they remove the most.
    if (constexpr size_t short_run = 1000; before <= short_run) best = replay(shortener.keep_needed(best, 1));
    for (size_t stretch = best.length() / 2; stretch > 0 && shortener.has_work_left(); stretch = stretch * 2 / 3)
      best = replay(shortener.keep_needed(best, stretch));
    best = replay(shortener.take_shortcuts(best));
  }
  return best;
}

}  // namespace vervet
