// An assumption says where a model stops. A step that breaks one is cut: it counts as enabled, and has no successor.
#pragma once

#include <cstdint>
#include <string>

#include "support/source.hpp"

namespace vervet {

struct Assumption {
  /// The name that the model gives it, or else its text.
  std::string name;
  Location where;
  /// False if the system itself stops here, so that nothing lies beyond a cut step, which then counts as a transition.
  bool is_bound = true;
};

/// How many steps one assumption cut in a search.
struct CutCount {
  Assumption assumption;
  uint64_t steps = 0;
};

}  // namespace vervet
