// Disjoint sets of nodes, each of which begins alone.
#pragma once

#include <boost/pending/disjoint_sets.hpp>

#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

class UnionFind {
 public:
  explicit UnionFind(uint32_t nodes) : sets_(nodes) {}

  /// The node that stands for this node's set.
  Node find(Node node) { return static_cast<Node>(sets_.find_set(size_t{node})); }
  /// Returns whether the two were in different sets.
  bool unite(Node a, Node b) {
    if (find(a) == find(b)) return false;
    sets_.link(size_t{find(a)}, size_t{find(b)});
    return true;
  }

  /// Numbers the sets from 0, in the order of their first nodes, and returns each node's number.
  std::vector<Node> number_sets(uint32_t nodes) {
    std::vector<Node> number_of_set(nodes, none);
    std::vector<Node> numbers(nodes);
    Node count = 0;
    for (Node node = 0; node < nodes; ++node) {
      Node& number = number_of_set[find(node)];
      if (number == none) number = count++;
      numbers[node] = number;
    }
    return numbers;
  }

 private:
  boost::disjoint_sets_with_storage<> sets_;
};

}  // namespace vervet::testgen
