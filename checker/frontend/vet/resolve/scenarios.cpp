#include "frontend/vet/resolve/scenarios.hpp"

namespace vervet::vet {

void resolve_scenario(Context&, const Syntax& declaration) {
  throw InputError(declaration.word, "'scenario' is not supported yet");
}

}  // namespace vervet::vet
