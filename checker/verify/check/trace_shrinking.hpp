// A random run takes most of its steps by chance. These give its counterexamples to the monkeys' shrinker, with the
// model's own properties in place of a system under test. Effort is counted in steps, so time changes no result.
#pragma once

#include "search/random_runs.hpp"
#include "system/verdict.hpp"

namespace vervet {

// Both throw Stopped once the budget's grace time is over.

/// A run that is no longer than `run`, and ends at the same target.
Trace shrunk_run(const TransitionSystem& system, const FoundRun& run, Budget& budget);
/// Replaces a counterexample to a temporal property, which may have a loop, by one that is no longer.
void shrink_counterexample(const TransitionSystem& system, const Presenter* presenter, size_t property,
                           Violated& violated, Budget& budget);

}  // namespace vervet
