// What one round of a loop reads and assigns outside itself, through all its calls and aliases.
#pragma once

#include <optional>

#include "reduction/symmetry/places.hpp"

namespace vervet::symmetry {

/// `own` is the loop's variable, and `is_distinct` says that no two rounds give it the same value.
/// Returns nothing for code that is too tangled to follow.
std::optional<std::vector<Access>> find_accesses(const Program& program, const Node& body, const Variable* own,
                                                 bool is_distinct);

}  // namespace vervet::symmetry
