// Whether code can be an error, or can cut its step short.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

/// False only where the node, with all that it calls, runs to its end in every state.
bool may_fail(const Node& node);
/// The same, except that discarding the step does not count.
bool may_be_an_error(const Node& node);

}  // namespace vervet::ir
