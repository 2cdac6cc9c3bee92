// Clocks and urgent actions.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

const Type* resolve_clock_type(Context& context, const Syntax& syntax);
void resolve_urgency(Context& context, const Syntax& declaration, Program::Action& action);
void resolve_expected_time(Context& context, const Syntax& declaration);

}  // namespace vervet::vet
