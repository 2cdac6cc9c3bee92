// `@requirement`, `@weight` and `spontaneous`, which matter to tests.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

void resolve_annotations(Context& context, const Syntax& declaration);
const Term* resolve_statement_annotation(Context& context, const Syntax& syntax);

}  // namespace vervet::vet
