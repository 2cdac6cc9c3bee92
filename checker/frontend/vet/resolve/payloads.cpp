#include "frontend/vet/resolve/payloads.hpp"

namespace vervet::vet {

const Type* resolve_enum_with_payloads(Context&, const Syntax& declaration) {
  throw InputError(declaration.word, "an enum with payloads is not supported yet");
}

const Term* resolve_match_statement(Context&, const Syntax& syntax) {
  throw InputError(syntax.word, "'match' is not supported yet");
}

const Term* resolve_match_value(Context&, const Syntax& syntax, Expected) {
  throw InputError(syntax.word, "'match' is not supported yet");
}

const Term* resolve_is(Context&, const Syntax& syntax) { throw InputError(syntax.word, "'is' is not supported yet"); }

}  // namespace vervet::vet
