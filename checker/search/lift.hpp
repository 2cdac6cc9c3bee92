// Turns a path through orbits into a run of the unreduced model. States of one orbit behave alike, so from a real
// state some step leads into the next orbit: the same action, with other arguments.
#pragma once

#include "search/safety_monitor.hpp"
#include "search/symmetry.hpp"

namespace vervet {

/// `steps` lead through `representatives`, one of each orbit on the way, to the candidate. This replaces them by the
/// steps of a real run. Throws Stopped once the budget's grace time is over.
void lift(const TransitionSystem& system, const Symmetry& symmetry, std::span<const Word> representatives,
          const Candidate& candidate, std::span<StepId> steps, Budget& budget);

}  // namespace vervet
