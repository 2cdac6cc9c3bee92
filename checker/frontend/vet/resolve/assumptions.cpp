#include "frontend/vet/resolve/assumptions.hpp"

namespace vervet::vet {

void resolve_named_assumption(Context&, const Syntax& declaration) {
  throw InputError(declaration.word, "'assume' is not supported yet");
}

void resolve_action_assumption(Context&, const Syntax& declaration, Program::Action&) {
  throw InputError(declaration.assumption().span, "'assume' is not supported yet");
}

const Term* resolve_assume(Context&, const Syntax& statement, const Syntax&) {
  throw InputError(statement.word, "'assume' is not supported yet");
}

}  // namespace vervet::vet
