// A directed graph in compressed sparse row form. Boost.Graph's algorithms run on it as it is, without a copy.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "system/ids.hpp"

namespace vervet {

struct Digraph {
  using Node = uint32_t;
  using EdgeId = uint32_t;
  static constexpr uint32_t none = UINT32_MAX;

  /// Where each node's edges begin, and then where those of the last node end.
  std::vector<EdgeId> first_edge{0};
  std::vector<Node> source;
  std::vector<Node> target;

  uint32_t nodes() const { return static_cast<uint32_t>(first_edge.size() - 1); }
  uint32_t edges() const { return static_cast<uint32_t>(target.size()); }
  Range edges_of(Node node) const { return {first_edge[node], first_edge[node + 1]}; }

  /// Nodes are built in turn: add the edges that leave one, and then close it.
  void add_edge(Node to) {
    source.push_back(nodes());
    target.push_back(to);
  }
  void close_node() { first_edge.push_back(edges()); }
};

struct ShortestPathTree {
  /// For each node, the fewest edges from the root, and the last of those edges. Both are `none` without a path.
  std::vector<uint32_t> depth;
  std::vector<Digraph::EdgeId> parent;
};

// These throw Stopped once `stop` is set.
ShortestPathTree shortest_path_tree(const Digraph& graph, Digraph::Node root, const std::atomic<bool>* stop = nullptr);
/// Gives two nodes the same number if each can be reached from the other. No edge leads to a higher number.
std::vector<uint32_t> strong_components(const Digraph& graph, const std::atomic<bool>* stop = nullptr);

}  // namespace vervet
