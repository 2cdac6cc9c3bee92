// `refines`: the property that this model implements another.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

void resolve_refinement(Context& context, const Syntax& declaration);

}  // namespace vervet::vet
