// Processes, their labels, and what can be asked about them. The name of a process is an action's name that stands for
// all of its steps. Its symbol has the state variable, and the index of the first step.
#pragma once

#include <span>

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

void resolve_process(Context& context, const Syntax& declaration, Symbol& symbol);
/// Adds the `final` line which says that all processes have finished, if they can.
void add_end_of_processes(Context& context);
const Term* resolve_label(Context& context, const Syntax& syntax);
const Term* resolve_loop_statement(Context& context, const Syntax& syntax);
const Term* resolve_at_or_finished(Context& context, const Syntax& call);
/// `worker(t).seen`, or null if the base of this Field is no process.
const Term* resolve_process_variable(Context& context, const Syntax& field);

/// Whether this has the form of `worker.read` or `worker.read(t)`.
bool names_a_label(const Syntax& syntax);
/// The positions in Program::actions of what one alternative of a pattern names. `symbol` is its action or process.
Range actions_named(const Syntax& alternative, const Symbol& symbol);

}  // namespace vervet::vet
