// Finds every place that may tell the values of a symmetric type apart. The type rules leave few ways: the order of a
// loop, a constant, an array that is written out, and in Murphi the number of a multiset's slot.
//
// Starts need no audit. If the steps from states of one orbit are alike, the orbits that are reached from a start are
// the same whichever state of its orbit it is.
#pragma once

#include "reduction/symmetry/symmetry_break.hpp"
#include "support/budget.hpp"

namespace vervet::symmetry {

/// Lists only the breaks that concern `types`. Throws Stopped if the budget runs out.
std::vector<SymmetryBreak> audit(const ir::ReachableCode& code, std::span<const Type* const> types,
                                 const Budget& budget);

}  // namespace vervet::symmetry
