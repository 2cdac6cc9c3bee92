#include "frontend/vet/resolve/processes.hpp"

namespace vervet::vet {

void resolve_process(Context&, const Syntax& declaration) {
  throw InputError(declaration.word, "'process' is not supported yet");
}

const Term* resolve_label(Context&, const Syntax& syntax) {
  throw InputError(syntax.word, "a label is not supported yet");
}

const Term* resolve_loop_statement(Context&, const Syntax& syntax) {
  throw InputError(syntax.word, "'loop' is not supported yet");
}

const Term* resolve_at_or_finished(Context&, const Syntax& call) {
  throw InputError(call.word, "this function is not supported yet");
}

}  // namespace vervet::vet
