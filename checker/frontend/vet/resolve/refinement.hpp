// `refines`: the property that this model implements another.
#pragma once

#include "frontend/vet/resolve/context.hpp"
#include "frontend/vet/resolve/resolve.hpp"

namespace vervet::vet {

void resolve_refinement(Context& context, const Syntax& declaration, const SourceProvider& provider);

}  // namespace vervet::vet
