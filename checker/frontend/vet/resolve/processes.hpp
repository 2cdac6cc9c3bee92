// Processes, their labels, and what can be asked about them.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

void resolve_process(Context& context, const Syntax& declaration);
const Term* resolve_label(Context& context, const Syntax& syntax);
const Term* resolve_loop_statement(Context& context, const Syntax& syntax);
const Term* resolve_at_or_finished(Context& context, const Syntax& call);

}  // namespace vervet::vet
