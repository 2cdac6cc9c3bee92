#include "testgen/balance.hpp"

#include <algorithm>
#include <utility>

#include "testgen/flow.hpp"

namespace vervet::testgen {
namespace {

class Builder {
 public:
  Builder(const Course& course, const Demand& demand, uint64_t restart_cost)
      : network(course.nodes()), arc_of(course.edges(), none), course_(course), demand_(demand) {
    network.arcs.reserve(size_t{course.edges()} + (2 * demand.group.size()) + (4 * size_t{course.nodes()}) + 1);
    add_doors();
    add_regions();
    add_edges();
    add_groups();
    const uint32_t end = network.add_node();
    for (Node node = 1; node < course.nodes(); ++node) {
      if (course.depth[node] != none) network.add_arc(node, end, 0);
    }
    network.add_arc(end, root, restart_cost, demand.least_walks);
  }

  Network network;
  std::vector<uint32_t> arc_of;

 private:
  /// The edges into a node that must be entered meet before it, and go on by one arc with a lower bound.
  void add_doors() {
    door_.resize(course_.nodes());
    for (Node node = 0; node < course_.nodes(); ++node) {
      door_[node] = demand_.enter[node] ? network.add_node() : node;
      if (demand_.enter[node]) network.add_arc(door_[node], node, 0, 1);
    }
  }

  /// Regions that no edge joins each need a walk of their own, if anything is demanded there.
  void add_regions() {
    Pieces regions(course_.nodes());
    for (EdgeId edge = course_.first_edge[1]; edge < course_.edges(); ++edge) {
      if (course_.is_usable(edge)) regions.join(course_.source[edge], course_.target[edge]);
    }
    std::vector<uint32_t> entrance(course_.nodes(), root);
    for (EdgeId edge = 0; edge < course_.edges() && demand_.groups == 0; ++edge) {
      if (!demand_.take[edge] && !demand_.enter[course_.target[edge]]) continue;
      uint32_t& own = entrance[regions.of(course_.target[edge])];
      if (own != root) continue;
      own = network.add_node();
      network.add_arc(root, own, 0, 1);
    }
    for (EdgeId start = 0; course_.is_start(start); ++start) {
      const Node first = course_.target[start];
      arc_of[start] = network.add_arc(entrance[regions.of(first)], door_[first], 0, demand_.take[start] ? 1 : 0);
    }
  }

  /// Going there and straight back is the flow's easiest way to enter two nodes, and leaves them cut off.
  bool has_way_back(EdgeId edge) const {
    constexpr uint32_t most_looks = 32;
    if (!demand_.enter[course_.target[edge]]) return false;
    const Range onward = course_.edges_of(course_.target[edge]);
    const auto targets = std::span(course_.target).subspan(onward.begin, std::min(onward.size(), most_looks));
    return std::ranges::find(targets, course_.source[edge]) != targets.end();
  }

  void add_edges() {
    std::vector<EdgeId> later;
    for (EdgeId edge = course_.first_edge[1]; edge < course_.edges(); ++edge) {
      if (!course_.is_usable(edge)) continue;
      if (course_.source[edge] == course_.target[edge] && !demand_.take[edge]) continue;
      has_way_back(edge) ? later.push_back(edge) : add_edge(edge);
    }
    for (const EdgeId edge : later) add_edge(edge);
  }

  void add_edge(EdgeId edge) {
    const Node from = course_.source[edge];
    const Node to = course_.target[edge];
    arc_of[edge] = network.add_arc(from, from == to ? to : door_[to], 1, demand_.take[edge] ? 1 : 0);
  }

  /// A group swallows one unit at the source of any of its edges, and gives it back at the target of any.
  void add_groups() {
    const auto first = static_cast<uint32_t>(network.supply.size());
    for (uint32_t group = 0; group < demand_.groups; ++group) {
      network.add_node(-1);
      network.add_node(1);
    }
    std::vector<Node> last_source(demand_.groups, none);
    std::vector<uint32_t> last_group(course_.nodes(), none);
    for (EdgeId edge = 0; edge < demand_.group.size(); ++edge) {
      const uint32_t group = demand_.group[edge];
      if (group == none) continue;
      if (std::exchange(last_source[group], course_.source[edge]) != course_.source[edge]) {
        network.add_arc(course_.source[edge], first + (2 * group), course_.is_start(edge) ? 0 : 1);
      }
      if (std::exchange(last_group[course_.target[edge]], group) != group)
        network.add_arc(first + (2 * group) + 1, door_[course_.target[edge]], 0);
    }
  }

  const Course& course_;
  const Demand& demand_;
  std::vector<uint32_t> door_;
};

}  // namespace

Balance balance(const Course& course, const Demand& demand, uint64_t restart_cost, Budget& budget) {
  const Charge charge(budget, (size_t{course.edges()} * (demand.groups > 0 ? 72 : 24)) + (size_t{course.nodes()} * 72));
  Builder built(course, demand, restart_cost);
  // The last walk ends without a restart.
  Balance result{std::move(built.arc_of), built.network.solve(budget) - restart_cost};
  for (uint32_t& times : result.times) times = times == none ? 0 : built.network.arcs[times].flow;
  return result;
}

}  // namespace vervet::testgen
