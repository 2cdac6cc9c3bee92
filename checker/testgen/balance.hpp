// How often to take each edge, so that walks could meet a demand at the least cost: the flow of the directed postman
// problem (Edmonds and Johnson, 1973), with an arc from every node back to the root for a restart. The edges taken may
// fall into pieces that no walk joins, so the cost is a lower bound. Where all edges are demanded they cannot.
#pragma once

#include <boost/pending/disjoint_sets.hpp>

#include "testgen/course.hpp"

namespace vervet::testgen {

struct Demand {
  explicit Demand(const Course& course) : take(course.edges()), enter(course.nodes()) {}

  std::vector<bool> take;
  std::vector<bool> enter;
  /// Empty, or for each edge `none` or a number below `groups`. One edge of each group must be taken. The flow may
  /// enter by one edge of a group and leave by another, so with groups only its cost means anything.
  std::vector<uint32_t> group;
  uint32_t groups = 0;
  uint32_t least_walks = 1;
};

struct Balance {
  /// For each edge.
  std::vector<uint32_t> times;
  uint64_t cost = 0;
};

Balance balance(const Course& course, const Demand& demand, uint64_t restart_cost, Budget& budget);

/// Sets of nodes, which begin apart.
class Pieces {
 public:
  explicit Pieces(uint32_t nodes) : sets_(nodes) {}

  Node of(Node node) { return static_cast<Node>(sets_.find_set(size_t{node})); }
  /// Returns whether they were apart.
  bool join(Node a, Node b) {
    if (of(a) == of(b)) return false;
    sets_.link(size_t{of(a)}, size_t{of(b)});
    return true;
  }

 private:
  boost::disjoint_sets_with_storage<> sets_;
};

}  // namespace vervet::testgen
