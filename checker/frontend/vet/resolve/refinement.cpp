#include "frontend/vet/resolve/refinement.hpp"

namespace vervet::vet {

void resolve_refinement(Context&, const Syntax& declaration) {
  throw InputError(declaration.word, "'refines' is not supported yet");
}

}  // namespace vervet::vet
