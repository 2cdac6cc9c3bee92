#include "system/system.hpp"

namespace vervet {

Successors::Successors(const Outline& outline, uint32_t room)
    : words(outline.words()),
      result_words(outline.result_words),
      capacity(room),
      states(room * words),
      origins(room),
      results(room * result_words),
      moved(std::min(room, max_batch)),
      fired(outline.actions.size()) {}

}  // namespace vervet
