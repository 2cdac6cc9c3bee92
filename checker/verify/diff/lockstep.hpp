// The synchronous product of two models, which takes each step in both. A step on which they disagree is listed as a
// fault, so the ordinary search finds the shortest run to a difference.
#pragma once

#include <mutex>

#include "verify/diff/alignment.hpp"

namespace vervet {

class Lockstep final : public TransitionSystem {
 public:
  /// Its one property is an invariant: the functions that the models share have equal values. As an invariant, that is
  /// evaluated once for each state, and not for each transition.
  static constexpr size_t functions_agree = 0;

  Lockstep(const TransitionSystem& old_system, const TransitionSystem& new_system, const Alignment& alignment);
  ~Lockstep() override;

  const ModelSignature& signature() const override { return signature_; }
  void expand(StateBatch states, Range& steps, Successors& out) const override;
  void test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const override;
  Fault step_fault(const Word*, StepId) const override { return {"the models differ"}; }

  /// A step of the pair, as a step of each model.
  struct Steps {
    StepId in_old = no_step;
    StepId in_new = no_step;
    /// Whether one was paired with the other, and could as well have been paired with a third.
    bool is_guess = false;
  };
  /// The step must be enabled in the state of the pair, which may be null for a start.
  Steps steps_of(const Word* state, StepId step) const;

  /// Where the new model's part of a state of the pair begins. The old model's part begins at bit 0.
  uint64_t new_offset() const { return alignment_.same_layout ? 0 : old_.signature().state_bits; }
  /// Whether some step was an error in both. Such a step is no difference, and has no successor.
  bool both_failed() const { return both_failed_; }
  /// Whether a step was left out because it would pass a bound that keeps a model finite.
  bool met_bound() const { return met_bound_; }
  /// Whether some step had a result, or was not enabled. This is not tracked where both run the same code.
  bool compared_behaviour() const { return compared_behaviour_; }

 private:
  class StepComparison;
  struct Scratch;

  std::unique_ptr<Scratch> borrow_scratch(uint32_t capacity) const;
  void compare_outcomes(const Scratch& scratch, const StepMapping& mapping, Range steps, Successors& out) const;
  void add_transition(TransitionSource origin, const Word* old_state, const Word* new_state, Successors& out) const;

  const TransitionSystem& old_;
  const TransitionSystem& new_;
  const Alignment& alignment_;
  ModelSignature signature_;
  mutable std::atomic<bool> both_failed_ = false;
  mutable std::atomic<bool> met_bound_ = false;
  mutable std::atomic<bool> compared_behaviour_ = false;
  mutable std::mutex scratch_mutex_;
  mutable std::vector<std::unique_ptr<Scratch>> spare_scratch_;
};

}  // namespace vervet
