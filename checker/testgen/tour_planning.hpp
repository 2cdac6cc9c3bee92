// Chooses among the methods of finding a tour, and stops as soon as one meets the lower bound.
#pragma once

#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

struct Plan {
  Tour tour;
  uint64_t lower_bound = 0;
};

/// Every open goal must have a usable edge.
Plan plan_tour(const CoverageGraph& graph, const OpenGoals& open, Budget& budget);

}  // namespace vervet::testgen
