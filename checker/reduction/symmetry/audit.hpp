// Finds all that may tell the values of a symmetric type apart. The type rules leave few ways: the order of a loop,
// a constant, an array that is written out, and in Murphi the number of a multiset's slot.
//
// Starts need no audit. If the steps from states of one orbit are alike, the orbits that are reached from a start are
// the same whichever state of its orbit it is.
#pragma once

#include "reduction/symmetry/objection.hpp"

namespace vervet::symmetry {

/// Objects only on behalf of `types`.
std::vector<Objection> audit(const Program& program, std::span<const Type* const> types);

}  // namespace vervet::symmetry
