// Recognises the statements that update a place in a way whose order may not matter, which compilers call
// reductions: `x = x OP e`, and `if e > x { x = e }`.
#pragma once

#include <optional>

#include "ir/analysis/accesses.hpp"

namespace vervet::ir {

struct Update {
  const Node& assignment;
  const Node& operand;
  Access::Mode mode;
  /// Whether the operand is the only element that a set gains or loses.
  bool is_one_element = false;
};

std::optional<Update> as_update(const Node& statement);

}  // namespace vervet::ir
