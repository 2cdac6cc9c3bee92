// A `refines` matches our symmetric values with values of another model. One state can stand for its orbit only if
// that model treats its side of the match alike too.
#pragma once

#include <map>

#include "ir/model.hpp"

namespace vervet::symmetry {

/// For each of our symmetric types whose values the other model sees, the symmetric type there that has just those
/// values and no others. It is null if there is none.
std::map<const ir::Type*, const ir::Type*> counterparts_in(const ir::Model& model, const ir::Refinement& refinement);

}  // namespace vervet::symmetry
