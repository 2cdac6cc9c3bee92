// `@requirement`, `@weight` and `spontaneous`, which matter to tests and change no verdict of a check.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

/// Checks the annotations of the declaration that was resolved last, and gives an action its own.
void resolve_annotations(Context& context, const Syntax& declaration);
const Term* resolve_statement_annotation(Context& context, const Syntax& syntax);
/// The names in the declaration's `@requirement`s, each once.
std::vector<std::string> requirements_of(const Syntax& declaration);
/// `body`, after statements that mark those requirements as covered.
const Term* with_requirement_marks(Context& context, const Syntax& declaration, const Term* body);

}  // namespace vervet::vet
