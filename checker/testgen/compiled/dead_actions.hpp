// Proves actions dead without a search of every state, where flags and counters make the states too many.
#pragma once

#include "support/budget.hpp"
#include "testgen/compiled/localization.hpp"

namespace vervet::testgen {

/// What is left of the budget's time and memory, for a search of at most so many states. It reports its progress
/// to the budget.
Limits limits_within(Budget& budget, uint64_t states);

/// Says for each action whether it is certain that no run takes it. The work is limited, so some dead actions may go
/// unproved. None is spent on those that are known to be live.
std::vector<bool> prove_actions_dead(LocalizedSystem& abstraction, std::vector<bool> is_live, Budget& budget);

}  // namespace vervet::testgen
