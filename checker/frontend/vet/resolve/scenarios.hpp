// Scenarios: properties that name the steps of a run.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

void resolve_scenario(Context& context, const Syntax& declaration);
/// Returns null unless the statement takes a step or is an assertion, which in a scenario are not ordinary code.
const Term* resolve_scenario_statement(Context& context, const Syntax& syntax);

}  // namespace vervet::vet
