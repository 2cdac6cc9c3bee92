// A reduced search takes many steps only because they are independent of the rest. This takes them out of a trace
// again.
#pragma once

#include "search/safety_monitor.hpp"
#include "support/budget.hpp"
#include "system/trace.hpp"

namespace vervet {

/// A run that ends in the same way as `trace`, and has some of its steps. Its work is bounded by a count of steps.
/// Throws Stopped once the budget's grace time is over.
Trace shortened(const TransitionSystem& system, const Trace& trace, const Candidate& end, Budget& budget);

}  // namespace vervet
