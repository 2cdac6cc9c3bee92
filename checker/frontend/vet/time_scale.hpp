// How a model counts time. A clock's type depends on the constants that it is compared with anywhere in the model, so a
// timed model is read twice: once with the default scale to find its own, and then with that.
#pragma once

#include <cstdint>
#include <vector>

#include "support/source.hpp"

namespace vervet::vet {

struct TimeScale {
  /// False in the first reading, and for a model without time.
  bool is_known = false;
  /// The time that one step of `elapse` lets pass.
  int64_t unit = 1;
  /// For each `clock` in the text, the largest constant that it is compared with. It stops just past that.
  std::vector<int64_t> largest_constants;
  /// Whether a state between two multiples of the unit may be one from which time never passes, unlike both of those.
  bool may_hide_a_time_lock = false;
  std::vector<Diagnostic> warnings;
};

}  // namespace vervet::vet
