// Finds the shortest way from any state to one with a given quality, by running the explorer from that state.
#pragma once

#include <functional>
#include <vector>

#include "support/budget.hpp"
#include "system/system.hpp"

namespace vervet::stepper {

/// Throws InputError if no such state can be reached, or if a limit ends the search first.
std::vector<StepId> steps_to_nearest(const TransitionSystem& system, const Word* from,
                                     const std::function<bool(const Word*)>& is_goal, Budget& budget);

}  // namespace vervet::stepper
