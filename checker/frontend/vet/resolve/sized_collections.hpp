// `set[N]`, `bag[N]` and `channel[N]`. All three are lists in the IR. A bag's methods become the operations of sets,
// and a channel's become a wait, followed by a Push or by a Remove at position 0.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

/// The expected type inside any optional, if that is a set of either form, or a bag.
const Type* as_unordered(Expected expected);
/// The Union, Intersection or Difference of two sets or two bags, of any capacities. The result always has room.
const Term* combine_members(Context& context, Op op, const Span& span, Terms sides);
/// A method of a `set[N]`, a bag or a channel, as a statement.
const Term* resolve_collection_method(Context& context, const Syntax& call, const Term* collection);
/// A method whose result is used, which can only be `receive`.
const Term* resolve_method_value(Context& context, const Syntax& call);

}  // namespace vervet::vet
