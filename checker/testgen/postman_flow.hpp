// How often to take each edge, so that walks could meet a demand at the least cost: the flow of the directed postman
// problem (Edmonds and Johnson, 1973), with an arc from every node back to the root for a restart. The edges taken may
// fall into components that no walk joins, so the cost is a lower bound. Where all edges are demanded they cannot.
#pragma once

#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

struct Demand {
  explicit Demand(const CoverageGraph& graph) : take(graph.edges()), enter(graph.nodes()) {}

  /// For each edge, whether it must be taken, and for each node, whether it must be entered.
  std::vector<bool> take;
  std::vector<bool> enter;
  /// Empty, or for each edge `none` or a number below `groups`. One edge of each group must be taken. The flow may
  /// enter by one edge of a group and leave by another, so with groups only its cost means anything.
  std::vector<uint32_t> group;
  uint32_t groups = 0;
  uint32_t least_walks = 1;
};

struct PostmanFlow {
  /// How often each edge is taken.
  std::vector<uint32_t> times;
  uint64_t cost = 0;
};

PostmanFlow solve_postman_flow(const CoverageGraph& graph, const Demand& demand, uint64_t restart_cost, Budget& budget);

}  // namespace vervet::testgen
