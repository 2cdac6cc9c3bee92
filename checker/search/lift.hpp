// Turns a path through orbits into a run of the unreduced model. States of one orbit behave alike, so from a real
// state some step leads into the next orbit: the same action, with other arguments.
#pragma once

#include "search/symmetry.hpp"
#include "search/watcher.hpp"

namespace vervet {

/// `steps` lead to the sighting from the states that stand for their orbits, and are replaced by real ones.
/// `orbits_backwards` has those states, from the sighting's to the first.
void lift(const System& system, const Symmetry& symmetry, std::span<const Word> orbits_backwards,
          const Sighting& sighting, std::span<StepId> steps);

}  // namespace vervet
