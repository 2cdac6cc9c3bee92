// Live-variable analysis: whether what a statement leaves in a local can still be read.
#pragma once

#include "ir/analysis/reachable_code.hpp"

namespace vervet::ir {

/// Whether some path from the statement reads a local of `body` by its own name, before it is assigned afresh.
bool is_live_after(const Node& statement, const Variable* variable, const Node& body);
/// True only where, on every path from the statement, the variable is assigned afresh or ends before it is read. For a
/// reference parameter, the paths go on in each caller. `body` is that of the statement's function.
bool is_dead_after(const ReachableCode& code, const Node& statement, const Variable* variable, const Node& body);

}  // namespace vervet::ir
