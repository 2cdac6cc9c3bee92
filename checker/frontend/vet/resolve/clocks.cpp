#include "frontend/vet/resolve/clocks.hpp"

namespace vervet::vet {

const Type* resolve_clock_type(Context&, const Syntax& syntax) {
  throw InputError(syntax.word, "'clock' is not supported yet");
}

void resolve_urgency(Context&, const Syntax& declaration, Program::Action&) {
  throw InputError(declaration.word, "'urgent' is not supported yet");
}

void resolve_expected_time(Context&, const Syntax& declaration) {
  throw InputError(declaration.span, "the property 'time' is not supported yet");
}

}  // namespace vervet::vet
