// `assume`, which says where the model stops.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

void resolve_named_assumption(Context& context, const Syntax& declaration);
void resolve_action_assumption(Context& context, const Syntax& declaration, Program::Action& action);
const Term* resolve_assume(Context& context, const Syntax& statement, const Syntax& condition);

}  // namespace vervet::vet
