// Waiting and choosing, and parameters that range over a collection.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

/// Refuses `what`, which may wait or choose, unless the code that is being checked is part of a step.
void require_may_wait(const Context& context, const Span& span, std::string_view what);

const Term* resolve_await(Context& context, const Syntax& statement, const Syntax& condition);
const Term* resolve_choose(Context& context, const Syntax& syntax);
const Term* resolve_either(Context& context, const Syntax& syntax);
/// Declares the parameter as a local, and adds its domain to the program.
const Variable* resolve_member_parameter(Context& context, const Syntax& syntax);

}  // namespace vervet::vet
