#include "frontend/vet/resolve/choices.hpp"

namespace vervet::vet {

const Term* resolve_await(Context&, const Syntax& statement, const Syntax&) {
  throw InputError(statement.word, "'await' is not supported yet");
}

const Term* resolve_choose(Context&, const Syntax& syntax) {
  throw InputError(syntax.span, "'choose' is not supported yet");
}

const Term* resolve_either(Context&, const Syntax& syntax) {
  throw InputError(syntax.word, "'either' is not supported yet");
}

const Variable* resolve_member_parameter(Context&, const Syntax& syntax) {
  throw InputError(syntax.span, "a parameter with 'in' is not supported yet");
}

void resolve_conditional_fairness(Context&, const Syntax& declaration) {
  throw InputError(declaration.condition().span, "'fair … when' is not supported yet");
}

Pattern resolve_negated_pattern(Context&, const Syntax& declaration) {
  throw InputError(declaration.pattern().span, "'not' in a pattern is not supported yet");
}

}  // namespace vervet::vet
