// What two models have in common. Variables and actions are matched by name, and argument lists by their values.
#pragma once

#include "ir/model.hpp"
#include "system/system.hpp"
#include "verify/diff/likeness.hpp"

namespace vervet {

/// One of the two models of a comparison.
struct Side {
  const ir::Model& model;
  const System& system;
};

/// Steps in a row of the pair of models, and where that row begins in each. A model may lack them.
struct Stretch {
  Range steps;
  StepId old_first = no_step;
  StepId new_first = no_step;
  /// Which of the alignment's `results` applies, if both have a result.
  std::optional<size_t> result;
  bool one_lacks_result = false;
  /// Whether both run the very same code, as a mutant and its original mostly do.
  bool same_code = false;

  /// What a step of the pair is in the model whose row begins at `first`.
  StepId in_model(StepId first, uint32_t step) const {
    return first == no_step ? no_step : StepId{number_of(first) + (step - steps.begin)};
  }
};

struct Alignment {
  Alignment(const Side& old_side, const Side& new_side);

  const Stretch& stretch_of(uint32_t step) const;

  /// The starts, then the other steps.
  std::vector<Stretch> stretches;
  uint32_t starts = 0;
  uint32_t steps = 0;
  std::vector<Likeness> results;
  /// For each variable that both have, in the order of `shared`.
  std::vector<Likeness> variables;
  /// The positions of those variables in the old state and in the new.
  std::vector<std::pair<size_t, size_t>> shared;
  /// Whether states that agree are equal bit for bit.
  bool same_layout = false;
  /// Whether a front end may have put bounds on either, to keep it finite.
  bool has_bounds = false;
};

}  // namespace vervet
