#include "frontend/vet/resolve/annotations.hpp"

namespace vervet::vet {

void resolve_annotations(Context&, const Syntax& declaration) {
  throw InputError(declaration.span, "this is not supported yet");
}

const Term* resolve_statement_annotation(Context&, const Syntax& syntax) {
  throw InputError(syntax.word, "an annotation is not supported yet");
}

}  // namespace vervet::vet
