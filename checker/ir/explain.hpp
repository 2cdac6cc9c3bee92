// Says why a condition came out as it did, by writing a function that follows the condition's own logic
// and notes the values that decided it: the first operand of an `and` that fails, the arguments that break an `all`.
#pragma once

#include "ir/builder.hpp"

namespace vervet::ir {

/// A function with the parameters of `predicate`, which must be of the form that Builder::returning makes.
const Function* explanation_of(const Function& predicate, Builder& build);

}  // namespace vervet::ir
