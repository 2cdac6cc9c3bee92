// The primal-dual method (Ford and Fulkerson, 1957). Each phase updates the potentials of the nodes by one
// shortest-path search, and then sends all that it can along the arcs whose reduced cost has become zero, by push and
// relabel (Goldberg and Tarjan, 1988). Walks have few different lengths, so there are few phases. Boost.Graph's solvers
// search once for each path, which is quadratic here.
#include "testgen/min_cost_flow.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <stdexcept>

#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {
namespace {

/// An arc as one of its ends sees it.
struct Link {
  uint32_t other;
  uint32_t arc : 31;
  uint32_t is_incoming : 1;
};

struct Adjacency {
  std::vector<uint32_t> first;
  std::vector<Link> links;

  std::span<const Link> of(uint32_t node) const { return {links.data() + first[node], links.data() + first[node + 1]}; }
};

class Solver {
 public:
  Solver(const Network& network, Budget& budget)
      : arcs_(network.arcs),
        nodes_(static_cast<uint32_t>(network.supply.size())),
        budget_(budget),
        excess_(network.supply),
        added_(arcs_.size()),
        potential_(nodes_) {
    for (const Network::Arc& arc : arcs_) {
      excess_[arc.from] -= arc.flow;
      excess_[arc.to] += arc.flow;
    }
    link_arcs();
  }

  std::vector<uint32_t> run() && {
    // One source with many sinks wants a search from the source, and the reverse, so the phases take turns.
    for (bool forwards = true; std::ranges::any_of(excess_, [](int64_t left) { return left != 0; }); forwards ^= true) {
      update_potentials(forwards);
      if (!measure_levels()) throw std::logic_error("a flow cannot be balanced");
      do {
        budget_.throw_if_stopped();
        push_excess();
      } while (measure_levels());
    }
    return std::move(added_);
  }

 private:
  void link_arcs() {
    all_.first.resize(nodes_ + 1);
    for (const Network::Arc& arc : arcs_) {
      ++all_.first[arc.from + 1];
      ++all_.first[arc.to + 1];
    }
    std::partial_sum(all_.first.begin(), all_.first.end(), all_.first.begin());
    next_ = all_.first;
    all_.links.resize(2 * arcs_.size());
    admissible_.links.reserve(2 * arcs_.size());
    costs_.resize(2 * arcs_.size());
    for (uint32_t i = 0; i < arcs_.size(); ++i) {
      const Network::Arc& arc = arcs_[i];
      costs_[next_[arc.from]] = static_cast<int32_t>(arc.cost);
      all_.links[next_[arc.from]++] = {arc.to, i & INT32_MAX, 0};
      costs_[next_[arc.to]] = -static_cast<int32_t>(arc.cost);
      all_.links[next_[arc.to]++] = {arc.from, i & INT32_MAX, 1};
    }
  }

  /// Whether more can flow from the link's owner to its other end or, if not `outwards`, the other way.
  bool has_room(Link link, bool outwards) const { return (link.is_incoming == 0) == outwards || added_[link.arc] > 0; }
  int64_t reduced_cost(uint32_t node, uint32_t link) const {
    return costs_[link] + potential_[node] - potential_[all_.links[link].other];
  }

  /// Dijkstra's search from every excess, or back from every deficit. Then keeps the arcs that cost nothing.
  void update_potentials(bool forwards) {
    const int64_t sign = forwards ? 1 : -1;
    distance_.assign(nodes_, INT64_MAX);
    std::map<int64_t, std::vector<uint32_t>> buckets;
    for (uint32_t node = 0; node < nodes_; ++node) {
      if (sign * excess_[node] <= 0) continue;
      distance_[node] = 0;
      buckets[0].push_back(node);
    }
    int64_t reached = 0;
    for (; !buckets.empty(); buckets.erase(buckets.begin())) {
      budget_.throw_if_stopped();
      auto& [here, bucket] = *buckets.begin();
      for (size_t i = 0; i < bucket.size(); ++i) {
        const uint32_t node = bucket[i];
        if (distance_[node] != here) continue;
        reached = here;
        for (uint32_t index = all_.first[node]; index < all_.first[node + 1]; ++index) {
          const Link link = all_.links[index];
          if (distance_[link.other] <= here) continue;
          const int64_t there = here + (sign * reduced_cost(node, index));
          if (there >= distance_[link.other] || !has_room(link, forwards)) continue;
          distance_[link.other] = there;
          (there == here ? bucket : buckets[there]).push_back(link.other);
        }
      }
    }
    for (uint32_t node = 0; node < nodes_; ++node) potential_[node] += sign * std::min(distance_[node], reached);
    admissible_.first.assign(1, 0);
    admissible_.links.clear();
    for (uint32_t node = 0; node < nodes_; ++node) {
      for (uint32_t index = all_.first[node]; index < all_.first[node + 1]; ++index) {
        if (reduced_cost(node, index) == 0) admissible_.links.push_back(all_.links[index]);
      }
      admissible_.first.push_back(static_cast<uint32_t>(admissible_.links.size()));
    }
  }

  /// Counts how many admissible arcs lie between each node and a deficit. Returns whether any excess can reach one.
  bool measure_levels() {
    level_.assign(nodes_, none);
    queue_.clear();
    active_.clear();

    for (uint32_t node = 0; node < nodes_; ++node) {
      if (excess_[node] >= 0) continue;
      level_[node] = 0;
      queue_.push_back(node);
    }
    for (size_t i = 0; i < queue_.size(); ++i) {
      for (const Link link : admissible_.of(queue_[i])) {
        if (level_[link.other] != none || !has_room(link, false)) continue;
        level_[link.other] = level_[queue_[i]] + 1;
        queue_.push_back(link.other);
        if (excess_[link.other] > 0) active_.push_back(link.other);
      }
    }
    return !active_.empty();
  }

  /// Pushes excess downhill, oldest first, until so many nodes were relabelled that the levels are better measured
  /// afresh.
  void push_excess() {
    next_ = admissible_.first;
    relabel_work_ = 0;
    // Neighbours are matched first, which keeps to the order of the arcs as far as it can.
    for (uint32_t node = 0; node < nodes_; ++node) {
      if (level_[node] != 1) continue;
      for (const Link link : admissible_.of(node)) {
        if (excess_[node] > 0 && excess_[link.other] < 0 && has_room(link, true)) push(node, link);
      }
    }
    std::erase_if(active_, [&](uint32_t node) { return excess_[node] == 0; });
    std::ranges::reverse(active_);
    while (!active_.empty() && relabel_work_ < admissible_.links.size() / 2 + 1) {
      budget_.throw_if_stopped();
      queue_.swap(active_);
      active_.clear();
      for (const uint32_t node : queue_) discharge(node);
    }
  }

  void discharge(uint32_t node) {
    for (uint32_t& index = next_[node]; index < admissible_.first[node + 1]; ++index) {
      const Link link = admissible_.links[index];
      if (level_[link.other] >= level_[node] || !has_room(link, true)) continue;
      if (excess_[link.other] == 0) active_.push_back(link.other);
      push(node, link);
      if (excess_[node] == 0) return;
    }
    relabel(node);
  }

  void push(uint32_t node, Link link) {
    int64_t amount = excess_[node];
    if (link.is_incoming != 0) amount = std::min<int64_t>(amount, added_[link.arc]);
    // More than a deficit needs would only have to come back.
    if (excess_[link.other] < 0) amount = std::min(amount, -excess_[link.other]);
    added_[link.arc] += static_cast<uint32_t>(link.is_incoming != 0 ? -amount : amount);
    excess_[link.other] += amount;
    excess_[node] -= amount;
  }

  void relabel(uint32_t node) {
    uint32_t lowest = none;
    for (const Link link : admissible_.of(node)) {
      if (level_[link.other] < lowest && has_room(link, true)) lowest = level_[link.other];
    }
    relabel_work_ += admissible_.of(node).size() + 1;
    level_[node] = lowest == none ? none : lowest + 1;
    next_[node] = admissible_.first[node];
    if (lowest != none) active_.push_back(node);
  }

  const std::vector<Network::Arc>& arcs_;
  uint32_t nodes_;
  Budget& budget_;
  std::vector<int64_t> excess_;
  /// The flow above each arc's lower bound.
  std::vector<uint32_t> added_;
  std::vector<int64_t> potential_;
  Adjacency all_;
  /// The cost of sending one unit along each link of `all_`.
  std::vector<int32_t> costs_;
  Adjacency admissible_;

  std::vector<int64_t> distance_;
  std::vector<uint32_t> level_;
  std::vector<uint32_t> next_;
  std::vector<uint32_t> queue_;
  std::vector<uint32_t> active_;
  size_t relabel_work_ = 0;
};

}  // namespace

uint32_t Network::add_node(int64_t own_supply) {
  supply.push_back(own_supply);
  return static_cast<uint32_t>(supply.size() - 1);
}

uint32_t Network::add_arc(uint32_t from, uint32_t to, uint64_t cost, uint32_t least) {
  arcs.push_back({from, to, static_cast<uint32_t>(cost), least});
  return static_cast<uint32_t>(arcs.size() - 1);
}

uint64_t Network::solve(Budget& budget) {
  const MemoryReservation reservation(budget, (arcs.size() * 48) + (supply.size() * 64));
  const std::vector<uint32_t> added = Solver(*this, budget).run();
  uint64_t total = 0;
  for (size_t i = 0; i < arcs.size(); ++i) {
    arcs[i].flow += added[i];
    total += uint64_t{arcs[i].flow} * arcs[i].cost;
  }
  return total;
}

}  // namespace vervet::testgen
