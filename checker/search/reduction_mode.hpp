// When a check may leave out states that cannot change a verdict.
#pragma once

#include <cstdint>

namespace vervet {

enum class ReductionMode : uint8_t {
  Auto,  // once the model has proved large, and if a trial shows that it pays
  On,
  Off,
};

}  // namespace vervet
