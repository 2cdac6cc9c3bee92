// The cheapest cover of a few goals, by an A* search (Hart, Nilsson and Raphael, 1968) over pairs of a node and the
// goals still open there. It gives up after a fixed amount of work, with the lower bound that it has proved by then.
#pragma once

#include <optional>

#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

struct ExactResult {
  uint64_t lower_bound = 0;
  /// An optimal tour, if it found one that costs less than the one known.
  std::optional<Tour> tour;
};

ExactResult search_exactly(const CoverageGraph& graph, const OpenGoals& open, uint64_t known_cost, Budget& budget);

}  // namespace vervet::testgen
