// Solves an action's guard for its parameters. Each conjunct is a constraint. The search starts from a whole argument
// list, and halves the domain of a parameter of a constraint that the list breaks, so it visits only what needs repair.
// Intervals show early that a constraint cannot hold, and the search then jumps back to the last parameter that is to
// blame (conflict-directed backjumping; Prosser, 1993). Only logic, comparisons and arithmetic are done on intervals.
// Any other expression is compiled, and is run once its parameters have one value each.
#pragma once

#include <functional>
#include <memory>

#include "ir/model.hpp"
#include "system/argument_table.hpp"

namespace vervet::codegen {

/// The packed result of a function that asks about a step from a state, unless it fails there.
using StepFunction = std::function<std::optional<Word>(const Word* state, StepId step)>;

/// `number` counts the model's actions, and `info` is the same action in the signature. Both must outlive the result.
std::unique_ptr<GuardSolver> make_guard_solver(const ir::Model& model, size_t number, const ActionInfo& info,
                                               const std::function<StepFunction(const ir::Function&)>& compile);

}  // namespace vervet::codegen
