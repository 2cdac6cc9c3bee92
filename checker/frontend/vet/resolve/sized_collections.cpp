#include "frontend/vet/resolve/sized_collections.hpp"

namespace vervet::vet {

const Type* resolve_sized_collection(Context&, const Syntax& syntax) {
  throw InputError(syntax.word, "this collection is not supported yet");
}

}  // namespace vervet::vet
