#include "testgen/postman_flow.hpp"

#include <algorithm>
#include <utility>

#include "testgen/min_cost_flow.hpp"
#include "testgen/union_find.hpp"

namespace vervet::testgen {
namespace {

class NetworkBuilder {
 public:
  NetworkBuilder(const CoverageGraph& graph, const Demand& demand, uint64_t restart_cost)
      : network(graph.nodes()), arc_of(graph.edges(), none), graph_(graph), demand_(demand) {
    network.arcs.reserve(size_t{graph.edges()} + (2 * demand.group.size()) + (4 * size_t{graph.nodes()}) + 1);
    add_entry_nodes();
    add_regions();
    add_edges();
    add_groups();
    const uint32_t end = network.add_node();
    for (Node node = 1; node < graph.nodes(); ++node) {
      if (graph.depth[node] != none) network.add_arc(node, end, 0);
    }
    network.add_arc(end, root, restart_cost, demand.least_walks);
  }

  Network network;
  std::vector<uint32_t> arc_of;

 private:
  /// The edges into a node that must be entered meet before it, and go on by one arc with a lower bound.
  void add_entry_nodes() {
    entry_.resize(graph_.nodes());
    for (Node node = 0; node < graph_.nodes(); ++node) {
      entry_[node] = demand_.enter[node] ? network.add_node() : node;
      if (demand_.enter[node]) network.add_arc(entry_[node], node, 0, 1);
    }
  }

  /// Regions that no edge joins each need a walk of their own, if anything is demanded there.
  void add_regions() {
    UnionFind regions(graph_.nodes());
    for (EdgeId edge = graph_.first_edge[1]; edge < graph_.edges(); ++edge) {
      if (graph_.is_usable(edge)) regions.unite(graph_.source[edge], graph_.target[edge]);
    }
    std::vector<uint32_t> entrance(graph_.nodes(), root);
    for (EdgeId edge = 0; edge < graph_.edges() && demand_.groups == 0; ++edge) {
      if (!demand_.take[edge] && !demand_.enter[graph_.target[edge]]) continue;
      uint32_t& own = entrance[regions.find(graph_.target[edge])];
      if (own != root) continue;
      own = network.add_node();
      network.add_arc(root, own, 0, 1);
    }
    for (EdgeId start = 0; graph_.is_start(start); ++start) {
      const Node first = graph_.target[start];
      arc_of[start] = network.add_arc(entrance[regions.find(first)], entry_[first], 0, demand_.take[start] ? 1 : 0);
    }
  }

  /// Going there and straight back is the flow's easiest way to enter two nodes, and leaves them cut off.
  bool has_way_back(EdgeId edge) const {
    constexpr uint32_t most_looks = 32;
    if (!demand_.enter[graph_.target[edge]]) return false;
    const Range onward = graph_.edges_of(graph_.target[edge]);
    const auto targets = std::span(graph_.target).subspan(onward.begin, std::min(onward.size(), most_looks));
    return std::ranges::find(targets, graph_.source[edge]) != targets.end();
  }

  void add_edges() {
    std::vector<EdgeId> later;
    for (EdgeId edge = graph_.first_edge[1]; edge < graph_.edges(); ++edge) {
      if (!graph_.is_usable(edge)) continue;
      if (graph_.source[edge] == graph_.target[edge] && !demand_.take[edge]) continue;
      if (has_way_back(edge)) {
        later.push_back(edge);
      } else {
        add_edge(edge);
      }
    }
    for (const EdgeId edge : later) add_edge(edge);
  }

  void add_edge(EdgeId edge) {
    const Node from = graph_.source[edge];
    const Node to = graph_.target[edge];
    arc_of[edge] = network.add_arc(from, from == to ? to : entry_[to], 1, demand_.take[edge] ? 1 : 0);
  }

  /// A group takes in one unit of flow at the source of any of its edges, and gives it out at the target of any.
  void add_groups() {
    const auto first = static_cast<uint32_t>(network.supply.size());
    for (uint32_t group = 0; group < demand_.groups; ++group) {
      network.add_node(-1);
      network.add_node(1);
    }
    std::vector<Node> last_source(demand_.groups, none);
    std::vector<uint32_t> last_group(graph_.nodes(), none);
    for (EdgeId edge = 0; edge < demand_.group.size(); ++edge) {
      const uint32_t group = demand_.group[edge];
      if (group == none) continue;
      if (std::exchange(last_source[group], graph_.source[edge]) != graph_.source[edge]) {
        network.add_arc(graph_.source[edge], first + (2 * group), graph_.is_start(edge) ? 0 : 1);
      }
      if (std::exchange(last_group[graph_.target[edge]], group) != group)
        network.add_arc(first + (2 * group) + 1, entry_[graph_.target[edge]], 0);
    }
  }

  const CoverageGraph& graph_;
  const Demand& demand_;
  std::vector<uint32_t> entry_;
};

}  // namespace

PostmanFlow solve_postman_flow(const CoverageGraph& graph, const Demand& demand, uint64_t restart_cost,
                               Budget& budget) {
  const MemoryReservation reservation(
      budget, (size_t{graph.edges()} * (demand.groups > 0 ? 72 : 24)) + (size_t{graph.nodes()} * 72));
  NetworkBuilder built(graph, demand, restart_cost);
  // The last walk ends without a restart.
  PostmanFlow result{std::move(built.arc_of), built.network.solve(budget) - restart_cost};
  for (uint32_t& times : result.times) times = times == none ? 0 : built.network.arcs[times].flow;
  return result;
}

}  // namespace vervet::testgen
