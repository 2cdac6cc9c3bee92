#include "system/system.hpp"

namespace vervet {

Successors::Successors(const ModelSignature& signature, uint32_t room)
    : words(signature.words()),
      result_words(signature.result_words),
      capacity(room),
      states(room * words),
      origins(room),
      results(room * result_words),
      moved(std::min(room, max_batch)),
      fired(signature.actions.size()) {}

}  // namespace vervet
