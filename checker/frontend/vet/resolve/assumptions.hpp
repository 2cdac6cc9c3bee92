// `assume`, which says where the model stops.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

void resolve_named_assumption(Context& context, const Syntax& declaration);
/// The `assume` in the head of an action, as the statement with which its body starts.
const Term* resolve_action_assumption(Context& context, const Syntax& declaration);
const Term* resolve_assume(Context& context, const Syntax& statement, const Syntax& condition);
/// Only a step can be cut, so a function that assumes something may be called only by the code of one.
void refuse_misplaced_assumption(const Context& context, const Syntax& call, const ir::Function& callee);

}  // namespace vervet::vet
