#include "testgen/exact_tour.hpp"

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>

namespace vervet::testgen {
namespace {

constexpr size_t most_goals = 64;
constexpr size_t most_search_nodes = 200'000;
constexpr uint64_t most_work = 2'000'000;

struct SearchNode {
  Node node = root;
  /// The steps of the current walk. They are counted only under a length limit.
  uint32_t length = 0;
  uint64_t open = 0;
  uint64_t cost = 0;
  uint32_t previous = none;
  EdgeId edge = none;
};

class ExactSearch {
 public:
  ExactSearch(const CoverageGraph& graph, const OpenGoals& open, uint64_t known_cost)
      : graph_(graph), known_cost_(known_cost), bit_(graph.goals) {
    uint64_t all = 0;
    for (GoalId goal = 0; goal < graph.goals; ++goal) {
      if (open[goal]) bit_[goal] = all + 1;
      all |= bit_[goal];
    }
    for (EdgeId start = 0; graph.is_start(start); ++start) met_by_starts_ |= bits_of(start);
    offer({.open = all});
  }

  ExactResult run(Budget& budget) {
    while (!queue_.empty()) {
      budget.throw_if_stopped();
      auto& [estimate, bucket] = *queue_.begin();
      if (bucket.empty()) {
        queue_.erase(queue_.begin());
        continue;
      }
      const uint32_t index = bucket.back();
      bucket.pop_back();
      const SearchNode visit = nodes_[index];
      if (visit.open == 0) return {visit.cost, tour_to(index)};
      if (cheapest_.at(key_of(visit)) < visit.cost) continue;
      const Range edges = graph_.edges_of(visit.node);
      work_ += uint64_t{edges.size()} * graph_.most_goals_per_edge;
      if (work_ > most_work || nodes_.size() + edges.size() > most_search_nodes) return {estimate};
      if (visit.node != root) offer({root, 0, visit.open, visit.cost + graph_.restart_cost, index});
      const uint32_t steps = visit.node == root ? 0 : 1;
      const uint32_t length = graph_.max_length == none ? 0 : visit.length + steps;
      for (EdgeId edge = edges.begin; edge < edges.end && length <= graph_.max_length; ++edge) {
        offer({graph_.target[edge], length, visit.open & ~bits_of(edge), visit.cost + steps, index, edge});
      }
    }
    return {known_cost_};
  }

 private:
  using Key = std::pair<uint64_t, uint64_t>;
  static Key key_of(const SearchNode& visit) { return {(uint64_t{visit.length} << 32) | visit.node, visit.open}; }

  uint64_t bits_of(EdgeId edge) const {
    uint64_t bits = 0;
    for (const GoalId goal : graph_.goals_of(edge)) bits |= bit_[goal];
    return bits;
  }

  void offer(const SearchNode& visit) {
    const auto left = static_cast<uint64_t>(std::popcount(visit.open & ~met_by_starts_));
    const uint64_t estimate = visit.cost + ((left + graph_.most_goals_per_edge - 1) / graph_.most_goals_per_edge);
    if (estimate >= known_cost_) return;
    const auto [entry, is_new] = cheapest_.emplace(key_of(visit), visit.cost);
    if (!is_new && entry->second <= visit.cost) return;
    entry->second = visit.cost;
    queue_[estimate].push_back(static_cast<uint32_t>(nodes_.size()));
    nodes_.push_back(visit);
  }

  Tour tour_to(uint32_t index) const {
    Tour tour;
    for (; index != none; index = nodes_[index].previous) {
      if (nodes_[index].edge != none) tour.push_back(nodes_[index].edge);
    }
    std::ranges::reverse(tour);
    return tour;
  }

  const CoverageGraph& graph_;
  uint64_t known_cost_;
  std::vector<uint64_t> bit_;
  uint64_t met_by_starts_ = 0;
  std::vector<SearchNode> nodes_;
  boost::unordered_flat_map<Key, uint64_t> cheapest_;
  std::map<uint64_t, std::vector<uint32_t>> queue_;
  uint64_t work_ = 0;
};

}  // namespace

ExactResult search_exactly(const CoverageGraph& graph, const OpenGoals& open, uint64_t known_cost, Budget& budget) {
  if (static_cast<size_t>(std::ranges::count(open, true)) > most_goals) return {};
  return ExactSearch(graph, open, known_cost).run(budget);
}

}  // namespace vervet::testgen
