#include "testgen/exact.hpp"

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>

namespace vervet::testgen {
namespace {

constexpr size_t most_goals = 64;
constexpr size_t most_visits = 200'000;
constexpr uint64_t most_work = 2'000'000;

struct Visit {
  Node node = root;
  /// Of the walk so far, where that is limited.
  uint32_t length = 0;
  uint64_t open = 0;
  uint64_t cost = 0;
  uint32_t previous = none;
  EdgeId edge = none;
};

class ExactSearch {
 public:
  ExactSearch(const Course& course, const OpenGoals& open, uint64_t known_cost)
      : course_(course), known_cost_(known_cost), bit_(course.goals) {
    uint64_t all = 0;
    for (GoalId goal = 0; goal < course.goals; ++goal) {
      if (open[goal]) bit_[goal] = all + 1;
      all |= bit_[goal];
    }
    for (EdgeId start = 0; course.is_start(start); ++start) met_by_starts_ |= bits_of(start);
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
      const Visit visit = visits_[index];
      if (visit.open == 0) return {visit.cost, tour_to(index)};
      if (cheapest_.at(key_of(visit)) < visit.cost) continue;
      const Range edges = course_.edges_of(visit.node);
      work_ += uint64_t{edges.size()} * course_.widest_label;
      if (work_ > most_work || visits_.size() + edges.size() > most_visits) return {estimate};
      if (visit.node != root) offer({root, 0, visit.open, visit.cost + course_.restart_cost, index});
      const uint32_t steps = visit.node == root ? 0 : 1;
      const uint32_t length = course_.max_length == none ? 0 : visit.length + steps;
      for (EdgeId edge = edges.begin; edge < edges.end && length <= course_.max_length; ++edge) {
        offer({course_.target[edge], length, visit.open & ~bits_of(edge), visit.cost + steps, index, edge});
      }
    }
    return {known_cost_};
  }

 private:
  using Key = std::pair<uint64_t, uint64_t>;
  static Key key_of(const Visit& visit) { return {(uint64_t{visit.length} << 32) | visit.node, visit.open}; }

  uint64_t bits_of(EdgeId edge) const {
    uint64_t bits = 0;
    for (const GoalId goal : course_.goals_of(edge)) bits |= bit_[goal];
    return bits;
  }

  void offer(const Visit& visit) {
    const auto left = static_cast<uint64_t>(std::popcount(visit.open & ~met_by_starts_));
    const uint64_t estimate = visit.cost + ((left + course_.widest_label - 1) / course_.widest_label);
    if (estimate >= known_cost_) return;
    const auto [entry, is_new] = cheapest_.emplace(key_of(visit), visit.cost);
    if (!is_new && entry->second <= visit.cost) return;
    entry->second = visit.cost;
    queue_[estimate].push_back(static_cast<uint32_t>(visits_.size()));
    visits_.push_back(visit);
  }

  Tour tour_to(uint32_t index) const {
    Tour tour;
    for (; index != none; index = visits_[index].previous) {
      if (visits_[index].edge != none) tour.push_back(visits_[index].edge);
    }
    std::ranges::reverse(tour);
    return tour;
  }

  const Course& course_;
  uint64_t known_cost_;
  std::vector<uint64_t> bit_;
  uint64_t met_by_starts_ = 0;
  std::vector<Visit> visits_;
  boost::unordered_flat_map<Key, uint64_t> cheapest_;
  std::map<uint64_t, std::vector<uint32_t>> queue_;
  uint64_t work_ = 0;
};

}  // namespace

ExactResult search_exactly(const Course& course, const OpenGoals& open, uint64_t known_cost, Budget& budget) {
  if (static_cast<size_t>(std::ranges::count(open, true)) > most_goals) return {};
  return ExactSearch(course, open, known_cost).run(budget);
}

}  // namespace vervet::testgen
