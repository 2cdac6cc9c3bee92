#include "search/lift.hpp"

#include <algorithm>
#include <stdexcept>

namespace vervet {
namespace {

class Lifter {
 public:
  Lifter(const System& system, const Symmetry& symmetry)
      : system_(system),
        signature_(system.signature()),
        canonicaliser_(symmetry.canonicaliser(nullptr)),
        state_(signature_.words()),
        image_(state_),
        next_(signature_, 16) {}

  StepId enter(std::span<const Word> orbit, StepId like) {
    return find_step(like, [&](size_t row) {
      std::copy_n(next_.state(row), image_.size(), image_.begin());
      canonicaliser_->canonicalise(image_.data(), 1);
      return std::ranges::equal(image_, orbit);
    });
  }

  StepId show(const Sighting& sighting) {
    if (!sighting.predicate) return find_error(sighting.step);
    std::vector<Truth> truths(signature_.predicate(*sighting.predicate).instances);
    return find_step(sighting.step, [&](size_t row) {
      system_.test(*sighting.predicate, {0, static_cast<uint32_t>(truths.size())},
                   {state_.data(), 1, &next_.origins[row], next_.state(row), next_.result(row)}, truths.data());
      return std::ranges::find(truths, sighting.truth) != truths.end();
    });
  }

 private:
  /// Takes the first step of the action that suits.
  template <class Test>
  StepId find_step(StepId like, const Test& suits) {
    for (Range steps = signature_.action_of(like).steps; !steps.empty();) {
      system_.expand({state_.data(), 1}, steps, next_);
      for (size_t row = 0; row < next_.count; ++row) {
        if (!suits(row)) continue;
        std::copy_n(next_.state(row), state_.size(), state_.begin());
        return next_.origins[row].step;
      }
    }
    throw std::logic_error("two states of one orbit do not take the same steps");
  }

  StepId find_error(StepId like) {
    for (Range steps = signature_.action_of(like).steps; !steps.empty();) {
      system_.expand({state_.data(), 1}, steps, next_);
      if (!next_.faults.empty()) return next_.faults[0].step;
    }
    throw std::logic_error("two states of one orbit do not have the same errors");
  }

  const System& system_;
  const ModelSignature& signature_;
  std::unique_ptr<Canonicaliser> canonicaliser_;
  std::vector<Word> state_;
  std::vector<Word> image_;
  Successors next_;
};

}  // namespace

void lift(const System& system, const Symmetry& symmetry, std::span<const Word> orbits_backwards,
          const Sighting& sighting, std::span<StepId> steps) {
  const size_t words = system.signature().words();
  Lifter lifter(system, symmetry);
  for (size_t position = 0; position * words < orbits_backwards.size(); ++position)
    steps[position] = lifter.enter(orbits_backwards.last((position + 1) * words).first(words), steps[position]);
  if (sighting.step != no_step) steps.back() = lifter.show(sighting);
}

}  // namespace vervet
