// Statements that change a place in a way whose order may not matter: `x = x OP e`, and `if e > x { x = e }`.
#pragma once

#include <optional>

#include "reduction/symmetry/places.hpp"

namespace vervet::symmetry {

struct Update {
  const Node& assignment;
  const Node& operand;
  Access::Mode mode;
  /// Whether the operand is the only element that a set gains or loses.
  bool is_one_element = false;
};

std::optional<Update> as_update(const Program& program, const Node& statement);

}  // namespace vervet::symmetry
