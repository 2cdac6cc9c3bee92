// Tours that always head for the nearest open goal. Goals that many edges meet suit this better than a flow does.
#pragma once

#include <optional>

#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

struct CostBounds {
  uint64_t good_enough = 0;
  /// The cost of a tour that is known.
  uint64_t to_beat = UINT64_MAX;
};

/// The best of many such tours, each of which goes on from a part of the best so far. It stops when one is good
/// enough, or after an amount of work in proportion to the graph. It gives nothing if the first takes long, and falls
/// behind the one to beat. Every open goal must have a usable edge.
std::optional<Tour> greedy_tour(const CoverageGraph& graph, const OpenGoals& open, CostBounds bounds, Budget& budget);

}  // namespace vervet::testgen
