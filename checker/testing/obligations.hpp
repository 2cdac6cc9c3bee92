// What `fair` obliges a program to do by itself. A program that stays quiet is wrong only if no fair run of the model
// could look the same, so a step that its replies would not show is never held against it.
#pragma once

#include "testing/state_set.hpp"

namespace vervet::testing {

class Obligations {
 public:
  /// Names one fairness constraint.
  using Constraint = std::vector<Word>;

  Obligations(const TransitionSystem& system, const std::atomic<bool>* stop);

  /// The constraints that the step meets from this state. One that the tester could meet too obliges nobody.
  std::vector<Constraint> met_by(const Word* state, StepId step) const;
  /// The roots of `possible` are the states that fit the last reply. If one of the constraints is sure to have been
  /// enabled and not met up to that reply, this returns a step that meets it from the first state.
  std::optional<StepId> unmet(const StateSet& possible, std::span<const Constraint> constraints) const;
  /// Whether some of the states enables a step that meets the constraint.
  bool is_enabled(const StateSet& states, const Constraint& constraint) const;
  /// Whether every fair run comes to states after which the last reply can never be given again.
  bool must_move(const StateSet& possible) const;

 private:
  /// The states that the program may have gone through between two equal replies. It is empty if the program may be
  /// waiting for time to pass, or may have gone where the model cannot follow.
  std::vector<bool> quiet_states(const StateSet& possible) const;

  const TransitionSystem& system_;
  const std::atomic<bool>* stop_;
  /// The indices of the signature's `fairness` and `state_fairness` that have only spontaneous steps.
  std::vector<size_t> constraints_;
  std::vector<size_t> rules_;
};

}  // namespace vervet::testing
