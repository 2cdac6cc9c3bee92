#include "search/lift.hpp"

#include <algorithm>
#include <stdexcept>

#include "system/expansion.hpp"

namespace vervet {
namespace {

/// Takes real steps from a real state. Each has the action of a step `like`, which was taken from a representative.
class Lifter {
 public:
  Lifter(const TransitionSystem& system, const Symmetry& symmetry, Budget& budget)
      : system_(system),
        signature_(system.signature()),
        canonicaliser_(symmetry.canonicaliser(&budget.grace_flag(), &budget.memory())),
        state_(signature_.words()),
        canonical_(state_),
        next_(signature_, 16) {
    next_.stop = &budget.grace_flag();
  }

  StepId step_into_orbit(std::span<const Word> representative, StepId like) {
    return take_step(like, [&](size_t row) {
      std::copy_n(next_.state(row), canonical_.size(), canonical_.begin());
      canonicaliser_->canonicalise(canonical_.data(), 1);
      return std::ranges::equal(canonical_, representative);
    });
  }

  /// Finds a step on which the predicate has this truth, for some instance.
  StepId step_with_truth(PredicateId predicate, Truth truth, StepId like) {
    return take_step(like, [&](size_t row) {
      const PredicateBatch one{state_.data(), 1, &next_.origins[row], next_.state(row), next_.result(row), next_.stop};
      return std::ranges::count(system_.test_instances(predicate, one), truth) > 0;
    });
  }

  StepId step_that_fails(StepId like) {
    expand_all(system_, {state_.data(), 1}, signature_.action_of(like).steps, next_,
               [&] { return next_.faults.empty(); });
    if (next_.faults.empty()) throw std::logic_error("two states of one orbit do not have the same errors");
    return next_.faults[0].step;
  }

 private:
  /// Takes the action's first step whose row in `next_` fits.
  template <class Fits>
  StepId take_step(StepId like, const Fits& fits) {
    size_t row = 0;
    const bool none_fits = expand_all(system_, {state_.data(), 1}, signature_.action_of(like).steps, next_, [&] {
      row = 0;
      while (row < next_.count && !fits(row)) ++row;
      throw_if_set(next_.stop);
      return row == next_.count;
    });
    if (none_fits) throw std::logic_error("two states of one orbit do not take the same steps");
    std::copy_n(next_.state(row), state_.size(), state_.begin());
    return next_.origins[row].step;
  }

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  std::unique_ptr<Canonicaliser> canonicaliser_;
  std::vector<Word> state_;
  std::vector<Word> canonical_;
  Successors next_;
};

}  // namespace

void lift(const TransitionSystem& system, const Symmetry& symmetry, std::span<const Word> representatives,
          const Candidate& candidate, std::span<StepId> steps, Budget& budget) {
  const size_t words = system.signature().words();
  Lifter lifter(system, symmetry, budget);
  for (size_t position = 0; position * words < representatives.size(); ++position) {
    steps[position] = lifter.step_into_orbit(representatives.subspan(position * words, words), steps[position]);
  }
  if (candidate.step == no_step) return;
  steps.back() = candidate.predicate ? lifter.step_with_truth(*candidate.predicate, candidate.truth, candidate.step)
                                     : lifter.step_that_fails(candidate.step);
}

}  // namespace vervet
