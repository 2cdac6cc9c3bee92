// Scenarios: properties that name the steps of a run.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

void resolve_scenario(Context& context, const Syntax& declaration);

}  // namespace vervet::vet
