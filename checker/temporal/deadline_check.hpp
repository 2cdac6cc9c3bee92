// `leads_to(X, Y, within: N)`. A breadth-first search carries the time that has passed since the oldest trigger that is
// still unanswered. Arriving later and with no more of that time is never worse for the property, so a state is
// searched again only with more, and the cost seldom depends on N.
#pragma once

#include "system/verdict.hpp"
#include "temporal/kripke_structure.hpp"

namespace vervet::temporal {

/// The shortest run that misses one of the property's deadlines, if there is one.
std::optional<Verdict> refute_deadlines(const FairKripkeStructure& kripke, const PropertyInfo& property);
/// The property with `true` in the place of each deadline.
PropertyInfo without_deadlines(PropertyInfo property);

}  // namespace vervet::temporal
