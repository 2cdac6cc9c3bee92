// Chooses a small strong stubborn set in each state (Valmari, "A stubborn attack on state explosion", 1990). Such a set
// has, with each enabled case, all that conflict with it, and with each disabled case, a set of which one must happen
// first. So whatever happens outside the set, its enabled cases stay enabled and commute with that, and the others stay
// disabled. That is condition C1 of ample sets, in the strong form that keeps the labels of the states in between; the
// weaker form that Neele, Valmari and Willemse (2020) showed to be unsound is not used.
//
// A state that breaks an invariant, is a witness or has a trigger is treated as one that enables a transition which
// only reads (Valmari and Hansen, "Stubborn set intuition explained", 2017). With the cycle proviso that the search
// adds, each transition that the full search can take is taken. A set in which an enabled case may change an atom of a
// temporal formula is refused, which is condition C2.
//
// Deadlocks need C1 alone (Valmari, "The state explosion problem", 1998). One step of each set changes the state, and
// would still do so after any steps outside the set, so each way to a deadlock has a step of the set, which can go
// first. A search for deadlocks must still meet every error. So where the cycle proviso asks for more, it adds only a
// stubborn set that has each case which may be an error, and nothing if there is no such case.
#pragma once

#include <atomic>
#include <memory>

#include "reduction/partial_order/case_table.hpp"
#include "search/partial_order.hpp"

namespace vervet::partial_order {

/// All the arguments must outlive the result.
std::unique_ptr<StepSelector> stubborn_set_selector(const CaseTable& table, const TransitionSystem& system,
                                                    bool may_ignore_steps, const SearchStatus& known,
                                                    const std::atomic<bool>& stop);

}  // namespace vervet::partial_order
