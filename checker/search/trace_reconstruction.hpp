// Rebuilds traces without parent pointers. A state of one level has a predecessor in the level before, so expanding
// the levels again, last to first, finds a way back. Taking the least predecessor makes it the same way every time.
#pragma once

#include "search/frontier.hpp"
#include "search/safety_monitor.hpp"
#include "search/store/store.hpp"
#include "search/symmetry.hpp"
#include "support/budget.hpp"
#include "system/trace.hpp"

namespace vervet {

class Cluster;

// Both functions throw Stopped once the budget's grace time is over, and std::bad_alloc at its limit on memory.

/// One pass serves all the candidates. The symmetry is null where there is no reduction. On a cluster,
/// each rank searches its own part of the levels, and all get the same traces.
std::vector<Trace> reconstruct_traces(const TransitionSystem& system, const Symmetry* symmetry, const Store& store,
                                      const Levels& levels, std::span<const Candidate> candidates, ThreadPool& pool,
                                      Cluster* cluster, Budget& budget);

/// Calls Trace::replay, and charges the trace to the budget for as long as that lasts.
Trace replay_within(Budget& budget, const TransitionSystem& system, std::span<const StepId> steps);

}  // namespace vervet
