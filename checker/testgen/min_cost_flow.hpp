// The cheapest circulation in a network whose arcs have lower bounds, no upper bounds, and no negative costs.
#pragma once

#include <cstdint>
#include <vector>

#include "support/budget.hpp"

namespace vervet::testgen {

struct Network {
  struct Arc {
    uint32_t from = 0;
    uint32_t to = 0;
    uint32_t cost = 0;
    /// This is the lower bound before `solve`, and the flow after it.
    uint32_t flow = 0;
  };

  explicit Network(uint32_t nodes) : supply(nodes) {}

  uint32_t add_node(int64_t own_supply = 0);
  uint32_t add_arc(uint32_t from, uint32_t to, uint64_t cost, uint32_t least = 0);
  /// Raises the flows until each node sends its supply more than it receives, which must be possible, and returns
  /// their cost. Of equally cheap arcs it prefers those added first.
  uint64_t solve(Budget& budget);

  std::vector<int64_t> supply;
  std::vector<Arc> arcs;
};

}  // namespace vervet::testgen
