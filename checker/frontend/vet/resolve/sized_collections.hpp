// `set[N]`, `bag[N]` and `channel[N]`.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

const Type* resolve_sized_collection(Context& context, const Syntax& syntax);

}  // namespace vervet::vet
