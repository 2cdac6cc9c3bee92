// Footprints: the bits of the state that code may read and may write. They tell the slots of a variable apart, so
// `a[p].x` has no bit in common with `a[q].x` or `a[p].y`, nor one member of a set with another.
#pragma once

#include <boost/dynamic_bitset.hpp>

#include "ir/analysis/bounds.hpp"

namespace vervet::ir {

/// Each set has a bit for each bit of a state. Two states that agree on `reads` give the same outcome, and the same
/// new values. A bit outside `writes` keeps its value; one inside may keep it too.
struct Footprint {
  boost::dynamic_bitset<> reads;
  boost::dynamic_bitset<> writes;
};

/// For a guard, or the body of a predicate. A parameter that is not among `arguments` may have any value.
Footprint footprint_of(const Node& code, uint64_t state_bits, const KnownBounds& arguments = {});
/// For what an action does once its guard has passed: its effect, and then its hooks.
Footprint effect_footprint_of(const Action& action, uint64_t state_bits, const KnownBounds& arguments = {});
/// The scalar arguments in the argument list of this number.
KnownBounds arguments_in_list(std::span<const Variable* const> parameters, uint64_t list);

}  // namespace vervet::ir
