// A `refines` is checked as several properties that share its name, and is reported as one.
#pragma once

#include "verify/check/check.hpp"

namespace vervet {

/// The result of a part, in the terms of the whole. Any other result is returned as it is. The presenter may be null.
PropertyResult as_refinement(PropertyResult part, const Presenter* presenter);
/// Replaces the parts of each refinement, which stand together, by the first that has the worst result.
void join_refinement_parts(std::vector<PropertyResult>& results);

}  // namespace vervet
