// Interval analysis: bounds on the values that an expression can have, in any state. For an optional scalar they
// bound the value that it holds, if it holds one.
#pragma once

#include <map>

#include "ir/model.hpp"

namespace vervet::ir {

/// Closer bounds than their types give, for variables that are never assigned.
using KnownBounds = std::map<const Variable*, Interval>;

Interval bounds_of(const Node& node, const KnownBounds& known = {});
/// Also looks into calls and comprehensions, and so takes longer.
Interval close_bounds_of(const Node& node);

}  // namespace vervet::ir
