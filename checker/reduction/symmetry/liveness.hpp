// Whether what a statement leaves in a local can still be read.
#pragma once

#include "reduction/symmetry/program.hpp"

namespace vervet::symmetry {

/// True only where, on every way onwards, the variable is assigned afresh or ends before it is read. For a reference
/// parameter, the ways go on in each caller. `body` is that of the statement's function.
bool is_dead_after(const Program& program, const Node& statement, const Variable* variable, const Node& body);

}  // namespace vervet::symmetry
