// Pieces are joined first by exchanges that cost nothing (Karp's patching, 1979), then by solving the same problem
// again with each piece shrunk to a node (Frieze, Galbiati and Maffioli, 1982).
#include "testgen/postman.hpp"

#include <algorithm>

#include "support/random.hpp"

namespace vervet::testgen {
namespace {

class Postman {
 public:
  Postman(const Course& course, const Demand& demand, Balance flow, Budget& budget)
      : course_(course), demand_(demand), flow_(std::move(flow)), budget_(budget), pieces_(0) {}

  Tour run() && {
    const uint64_t least_cost = flow_.cost;
    join_pieces();
    constexpr int most_rounds = 4;
    // Another round is worth its time while the last one gained a fair part of what is left to gain.
    for (int round = 0; round < most_rounds && flow_.cost > least_cost; ++round) {
      const uint64_t before = flow_.cost;
      rebalance();
      if ((before - flow_.cost) * 20 < before - least_cost) break;
    }
    shake(least_cost);
    return euler_tour();
  }

 private:
  void join_pieces() {
    pieces_ = Pieces(course_.nodes());
    for (EdgeId edge = 0; edge < course_.edges(); ++edge) {
      if (flow_.times[edge] > 0) join(edge);
    }
    if (!is_in_one_piece()) exchange_edges();
    if (is_in_one_piece()) return;
    while (!is_in_one_piece()) add_bridges();
    rebalance();
  }

  /// A small course has time for a local search: let go of a few edges of the tree, and mend what falls apart.
  void shake(uint64_t least_cost) {
    constexpr uint64_t most_attempts = 300;
    constexpr uint64_t edges_for_attempts = 400'000;
    Random random(0);
    const uint64_t attempts =
        std::min(most_attempts, edges_for_attempts / (uint64_t{course_.edges()} + course_.nodes()));
    for (uint64_t attempt = 0; attempt < attempts && flow_.cost > least_cost; ++attempt) {
      Balance before = flow_;
      rebalance(&random);
      join_pieces();
      if (flow_.cost > before.cost) flow_ = std::move(before);
    }
  }

  bool join(EdgeId edge) { return pieces_.join(course_.source[edge], course_.target[edge]); }
  bool is_cut_off(Node node) { return pieces_.of(node) != pieces_.of(root); }
  bool is_spare(EdgeId edge) const { return flow_.times[edge] > (demand_.take[edge] ? 1 : 0); }

  bool is_in_one_piece() {
    for (EdgeId edge = 0; edge < course_.edges(); ++edge) {
      if (flow_.times[edge] > 0 && is_cut_off(course_.source[edge])) return false;
    }
    return true;
  }

  /// Where a → b and c → d lie in different pieces, a → d and c → b make them one.
  void exchange_edges() {
    constexpr uint32_t most_edges = 64;
    std::vector<EdgeId> entry(course_.nodes(), none);
    for (EdgeId edge = course_.first_edge[1]; edge < course_.edges(); ++edge) {
      if (is_spare(edge)) entry[course_.target[edge]] = edge;
    }
    const auto first_edges = [&](Node node) {
      const Range all = course_.edges_of(node);
      return Range{all.begin, all.begin + std::min(all.size(), most_edges)};
    };
    for (EdgeId ab = course_.first_edge[1]; ab < course_.edges(); ++ab) {
      const Range from_a = first_edges(course_.source[ab]);
      for (EdgeId ad = from_a.begin; ad < from_a.end && is_spare(ab); ++ad) {
        const EdgeId cd = entry[course_.target[ad]];
        if (cd == none || !is_spare(cd) || pieces_.of(course_.source[ab]) == pieces_.of(course_.source[cd])) continue;
        const Range from_c = first_edges(course_.source[cd]);
        EdgeId cb = from_c.begin;
        while (cb < from_c.end && course_.target[cb] != course_.target[ab]) ++cb;
        if (cb == from_c.end) continue;
        for (const EdgeId dropped : {ab, cd}) --flow_.times[dropped];
        for (const EdgeId added : {ad, cb}) {
          ++flow_.times[added];
          entry[course_.target[added]] = added;
        }
        join(ad);
      }
    }
  }

  /// Adds edges that enter each piece that is cut off. That at least halves their number, and upsets the balance.
  void add_bridges() {
    std::vector<Node> shrunk(course_.nodes(), none);
    std::vector<Node> places(course_.nodes(), root);
    Node count = 1;
    for (Node node = 1; node < course_.nodes(); ++node) {
      Node& piece = shrunk[pieces_.of(node)];
      if (piece == none) piece = count++;
      places[node] = piece;
    }
    std::vector<std::vector<EdgeId>> leaving(count);
    for (EdgeId edge = 0; edge < course_.edges(); ++edge) {
      const Node from = places[course_.source[edge]];
      if (course_.is_usable(edge) && from != places[course_.target[edge]]) leaving[from].push_back(edge);
    }
    std::vector<EdgeId> between;
    Course small;
    for (const std::vector<EdgeId>& edges : leaving) {
      for (const EdgeId edge : edges) small.add_edge(places[course_.target[edge]], course_.step[edge]);
      between.insert(between.end(), edges.begin(), edges.end());
      small.close_node();
    }
    small.measure_depths();
    Demand entries(small);
    for (EdgeId edge = 0; edge < course_.edges(); ++edge) {
      const Node node = course_.source[edge];
      if (flow_.times[edge] > 0 && is_cut_off(node)) entries.enter[places[node]] = true;
    }
    const Balance bridges = balance(small, entries, course_.restart_cost, budget_);
    for (EdgeId edge = 0; edge < small.edges(); ++edge) {
      if (bridges.times[edge] > 0 && join(between[edge])) flow_.times[between[edge]] = 1;
    }
  }

  /// Keeps only a tree of the edges taken, which holds the pieces together, and chooses the others afresh.
  void rebalance(Random* shaker = nullptr) {
    Demand kept = demand_;
    std::vector<EdgeId> taken;
    for (EdgeId edge = 0; edge < course_.edges(); ++edge) {
      if (flow_.times[edge] > 0) taken.push_back(edge);
    }
    for (size_t i = 1; shaker != nullptr && i < taken.size(); ++i) std::swap(taken[i], taken[shaker->below(i + 1)]);
    // An edge that is demanded, or taken often, would be taken anyway.
    std::ranges::stable_sort(taken, std::greater(),
                             [&](EdgeId edge) { return demand_.take[edge] ? UINT32_MAX : flow_.times[edge]; });
    pieces_ = Pieces(course_.nodes());
    std::vector<EdgeId> tree;
    std::ranges::copy_if(taken, std::back_inserter(tree), [&](EdgeId edge) { return join(edge); });
    prune(tree);
    if (shaker != nullptr) {
      const uint64_t dropped = 2 + shaker->below(12);
      const size_t size = tree.size();
      std::erase_if(tree, [&](EdgeId) { return shaker->below(size) < dropped; });
    }
    for (const EdgeId edge : tree) {
      kept.take[edge] = true;
      kept.enter[course_.target[edge]] = false;
    }
    flow_ = balance(course_, kept, course_.restart_cost, budget_);
  }

  /// Drops the branches that lead to nothing demanded.
  void prune(std::vector<EdgeId>& tree) const {
    std::vector<bool> is_needed = demand_.enter;
    is_needed[root] = true;
    for (EdgeId edge = 0; edge < course_.edges(); ++edge) {
      if (demand_.take[edge]) is_needed[course_.source[edge]] = is_needed[course_.target[edge]] = true;
    }
    // The exclusive or of a node's edges is its one edge, once it is a leaf.
    std::vector<uint32_t> degree(course_.nodes());
    std::vector<EdgeId> mixed(course_.nodes());
    for (const EdgeId edge : tree) {
      for (const Node end : {course_.source[edge], course_.target[edge]}) {
        ++degree[end];
        mixed[end] ^= edge;
      }
    }
    for (Node node = 0; node < course_.nodes(); ++node) {
      for (Node leaf = node; degree[leaf] == 1 && !is_needed[leaf];) {
        const EdgeId edge = mixed[leaf];
        degree[leaf] = 0;
        leaf ^= course_.source[edge] ^ course_.target[edge];
        --degree[leaf];
        mixed[leaf] ^= edge;
      }
    }
    std::erase_if(tree,
                  [&](EdgeId edge) { return degree[course_.source[edge]] == 0 || degree[course_.target[edge]] == 0; });
  }

  /// Hierholzer's algorithm. A node that is entered more often than it is left restarts that often.
  Tour euler_tour() {
    std::vector<int64_t> restarts(course_.nodes());
    uint64_t length = 0;
    for (EdgeId edge = 0; edge < course_.edges(); ++edge) {
      restarts[course_.target[edge]] += flow_.times[edge];
      restarts[course_.source[edge]] -= flow_.times[edge];
      length += flow_.times[edge];
    }
    const Charge charge(budget_, length * 3 * sizeof(EdgeId));
    std::vector<EdgeId> next = course_.first_edge;
    Tour tour;
    tour.reserve(length);
    constexpr EdgeId restart = none;
    Tour path;
    while (true) {
      budget_.throw_if_stopped();
      const Node node = path.empty() || path.back() == restart ? root : course_.target[path.back()];
      EdgeId& edge = next[node];
      while (edge < course_.first_edge[node + 1] && flow_.times[edge] == 0) ++edge;
      if (edge < course_.first_edge[node + 1]) {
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

  const Course& course_;
  const Demand& demand_;
  Balance flow_;
  Budget& budget_;
  Pieces pieces_;
};

}  // namespace

Tour postman_tour(const Course& course, const Demand& demand, Balance flow, Budget& budget) {
  return Postman(course, demand, std::move(flow), budget).run();
}

}  // namespace vervet::testgen
