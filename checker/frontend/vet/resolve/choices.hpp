// Waiting and choosing, and parameters that range over a collection.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

const Term* resolve_await(Context& context, const Syntax& statement, const Syntax& condition);
const Term* resolve_choose(Context& context, const Syntax& syntax);
const Term* resolve_either(Context& context, const Syntax& syntax);
const Variable* resolve_member_parameter(Context& context, const Syntax& syntax);
void resolve_conditional_fairness(Context& context, const Syntax& declaration);
Pattern resolve_negated_pattern(Context& context, const Syntax& declaration);

}  // namespace vervet::vet
