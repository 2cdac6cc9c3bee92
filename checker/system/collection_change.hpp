// What a step takes from a set, a bag or a queue, and what it puts there.
#pragma once

#include <vector>

#include "system/value.hpp"

namespace vervet {

/// It points into the two values that were compared.
struct CollectionChange {
  std::vector<const Value*> lost;
  std::vector<const Value*> gained;
};

/// Both values are lists, or both are sets. A list loses as little as it can from its front, and gains at its back.
CollectionChange change_between(const Value& before, const Value& after);

}  // namespace vervet
