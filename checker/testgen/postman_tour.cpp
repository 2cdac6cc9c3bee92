// The components of a flow are joined first by exchanges that cost nothing (Karp's patching, 1979), then by solving the
// same problem again with each component shrunk to a node (Frieze, Galbiati and Maffioli, 1982).
#include "testgen/postman_tour.hpp"

#include <algorithm>

#include "support/random.hpp"
#include "testgen/union_find.hpp"

namespace vervet::testgen {
namespace {

class Postman {
 public:
  Postman(const CoverageGraph& graph, const Demand& demand, PostmanFlow flow, Budget& budget)
      : graph_(graph), demand_(demand), flow_(std::move(flow)), budget_(budget), components_(0) {}

  Tour run() && {
    const uint64_t least_cost = flow_.cost;
    join_components();
    constexpr int most_rounds = 4;
    // Another round is worth its time while the last one gained a fair part of what is left to gain.
    for (int round = 0; round < most_rounds && flow_.cost > least_cost; ++round) {
      const uint64_t before = flow_.cost;
      rebalance();
      if ((before - flow_.cost) * 20 < before - least_cost) break;
    }
    perturb(least_cost);
    return euler_tour();
  }

 private:
  void join_components() {
    components_ = UnionFind(graph_.nodes());
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      if (flow_.times[edge] > 0) join(edge);
    }
    if (!is_connected()) exchange_edges();
    if (is_connected()) return;
    while (!is_connected()) add_bridges();
    rebalance();
  }

  /// A small graph has time for a local search: drop a few edges of the spanning tree, and join what falls apart.
  void perturb(uint64_t least_cost) {
    constexpr uint64_t most_attempts = 300;
    constexpr uint64_t edges_for_attempts = 400'000;
    Random random(0);
    const uint64_t attempts = std::min(most_attempts, edges_for_attempts / (uint64_t{graph_.edges()} + graph_.nodes()));
    for (uint64_t attempt = 0; attempt < attempts && flow_.cost > least_cost; ++attempt) {
      PostmanFlow before = flow_;
      rebalance(&random);
      join_components();
      if (flow_.cost > before.cost) flow_ = std::move(before);
    }
  }

  bool join(EdgeId edge) { return components_.unite(graph_.source[edge], graph_.target[edge]); }
  bool is_cut_off(Node node) { return components_.find(node) != components_.find(root); }
  bool is_spare(EdgeId edge) const { return flow_.times[edge] > (demand_.take[edge] ? 1 : 0); }

  bool is_connected() {
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      if (flow_.times[edge] > 0 && is_cut_off(graph_.source[edge])) return false;
    }
    return true;
  }

  /// Where a → b and c → d lie in different components, a → d and c → b make them one.
  void exchange_edges() {
    constexpr uint32_t most_looks = 64;
    std::vector<EdgeId> entry(graph_.nodes(), none);
    for (EdgeId edge = graph_.first_edge[1]; edge < graph_.edges(); ++edge) {
      if (is_spare(edge)) entry[graph_.target[edge]] = edge;
    }
    const auto first_edges = [&](Node node) {
      const Range all = graph_.edges_of(node);
      return Range{all.begin, all.begin + std::min(all.size(), most_looks)};
    };
    for (EdgeId ab = graph_.first_edge[1]; ab < graph_.edges(); ++ab) {
      budget_.throw_if_stopped();
      const Range from_a = first_edges(graph_.source[ab]);
      for (EdgeId ad = from_a.begin; ad < from_a.end && is_spare(ab); ++ad) {
        const EdgeId cd = entry[graph_.target[ad]];
        if (cd == none || !is_spare(cd) || components_.find(graph_.source[ab]) == components_.find(graph_.source[cd]))
          continue;
        const Range from_c = first_edges(graph_.source[cd]);
        EdgeId cb = from_c.begin;
        while (cb < from_c.end && graph_.target[cb] != graph_.target[ab]) ++cb;
        if (cb == from_c.end) continue;
        for (const EdgeId dropped : {ab, cd}) --flow_.times[dropped];
        for (const EdgeId added : {ad, cb}) {
          ++flow_.times[added];
          entry[graph_.target[added]] = added;
        }
        join(ad);
      }
    }
  }

  /// Adds edges that enter each component that is cut off. That at least halves their number, and upsets the balance.
  void add_bridges() {
    const std::vector<Node> component_of = components_.number_sets(graph_.nodes());
    std::vector<EdgeId> between;
    CoverageGraph small = graph_.contracted(component_of, between);
    small.measure_depths(budget_);
    Demand entries(small);
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      const Node node = graph_.source[edge];
      if (flow_.times[edge] > 0 && is_cut_off(node)) entries.enter[component_of[node]] = true;
    }
    const PostmanFlow bridges = solve_postman_flow(small, entries, graph_.restart_cost, budget_);
    for (EdgeId edge = 0; edge < small.edges(); ++edge) {
      if (bridges.times[edge] > 0 && join(between[edge])) flow_.times[between[edge]] = 1;
    }
  }

  /// Keeps only a tree of the edges taken, which holds the components together, and chooses the others afresh.
  void rebalance(Random* random = nullptr) {
    Demand kept = demand_;
    std::vector<EdgeId> taken;
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      if (flow_.times[edge] > 0) taken.push_back(edge);
    }
    for (size_t i = 1; random != nullptr && i < taken.size(); ++i) std::swap(taken[i], taken[random->below(i + 1)]);
    // An edge that is demanded, or taken often, would be taken anyway.
    std::ranges::stable_sort(taken, std::greater(),
                             [&](EdgeId edge) { return demand_.take[edge] ? UINT32_MAX : flow_.times[edge]; });
    components_ = UnionFind(graph_.nodes());
    std::vector<EdgeId> tree;
    std::ranges::copy_if(taken, std::back_inserter(tree), [&](EdgeId edge) { return join(edge); });
    prune(tree);
    if (random != nullptr) {
      const uint64_t dropped = 2 + random->below(12);
      const size_t size = tree.size();
      std::erase_if(tree, [&](EdgeId) { return random->below(size) < dropped; });
    }
    for (const EdgeId edge : tree) {
      kept.take[edge] = true;
      kept.enter[graph_.target[edge]] = false;
    }
    flow_ = solve_postman_flow(graph_, kept, graph_.restart_cost, budget_);
  }

  /// Drops the branches that lead to nothing demanded.
  void prune(std::vector<EdgeId>& tree) const {
    std::vector<bool> is_needed = demand_.enter;
    is_needed[root] = true;
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      if (demand_.take[edge]) is_needed[graph_.source[edge]] = is_needed[graph_.target[edge]] = true;
    }
    // The exclusive or of a node's edges is its one edge, once it is a leaf.
    std::vector<uint32_t> degree(graph_.nodes());
    std::vector<EdgeId> mixed(graph_.nodes());
    for (const EdgeId edge : tree) {
      for (const Node end : {graph_.source[edge], graph_.target[edge]}) {
        ++degree[end];
        mixed[end] ^= edge;
      }
    }
    for (Node node = 0; node < graph_.nodes(); ++node) {
      for (Node leaf = node; degree[leaf] == 1 && !is_needed[leaf];) {
        const EdgeId edge = mixed[leaf];
        degree[leaf] = 0;
        leaf ^= graph_.source[edge] ^ graph_.target[edge];
        --degree[leaf];
        mixed[leaf] ^= edge;
      }
    }
    std::erase_if(tree,
                  [&](EdgeId edge) { return degree[graph_.source[edge]] == 0 || degree[graph_.target[edge]] == 0; });
  }

  /// Hierholzer's algorithm. A node that is entered more often than it is left restarts that often.
  Tour euler_tour() {
    std::vector<int64_t> restarts(graph_.nodes());
    uint64_t length = 0;
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      restarts[graph_.target[edge]] += flow_.times[edge];
      restarts[graph_.source[edge]] -= flow_.times[edge];
      length += flow_.times[edge];
    }
    const MemoryReservation reservation(budget_, length * 3 * sizeof(EdgeId));
    std::vector<EdgeId> next = graph_.first_edge;
    Tour tour;
    tour.reserve(length);
    constexpr EdgeId restart = none;
    Tour path;
    while (true) {
      budget_.throw_if_stopped();
      const Node node = path.empty() || path.back() == restart ? root : graph_.target[path.back()];
      EdgeId& edge = next[node];
      while (edge < graph_.first_edge[node + 1] && flow_.times[edge] == 0) ++edge;
      if (edge < graph_.first_edge[node + 1]) {
        --flow_.times[edge];
        path.push_back(edge);
      } else if (restarts[node] > 0) {
        --restarts[node];
        path.push_back(restart);
      } else if (path.empty()) {
        break;
      } else {
        if (path.back() != restart) tour.push_back(path.back());
        path.pop_back();
      }
    }
    std::ranges::reverse(tour);
    return tour;
  }

  const CoverageGraph& graph_;
  const Demand& demand_;
  PostmanFlow flow_;
  Budget& budget_;
  UnionFind components_;
};

}  // namespace

Tour postman_tour(const CoverageGraph& graph, const Demand& demand, PostmanFlow flow, Budget& budget) {
  return Postman(graph, demand, std::move(flow), budget).run();
}

}  // namespace vervet::testgen
