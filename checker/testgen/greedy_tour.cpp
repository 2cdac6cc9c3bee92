#include "testgen/greedy_tour.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "support/random.hpp"
#include "testgen/nearest_goal.hpp"
#include "testgen/tour_splitting.hpp"
#include "testgen/union_find.hpp"

namespace vervet::testgen {
namespace {

constexpr uint64_t work_for_attempts = 4'000'000;

/// A counter that only rises makes each node a strong component of its own. Merging the nodes that one step enters
/// recovers the control flow, whose components show which steps have no way back.
std::vector<uint32_t> control_components(const CoverageGraph& graph, Budget& budget) {
  const MemoryReservation reservation(budget, (size_t{graph.nodes()} + graph.edges()) * 24);
  UnionFind merged(graph.nodes());
  boost::unordered_flat_map<uint32_t, Node> first_target;
  for (EdgeId edge = 0; edge < graph.edges(); ++edge) {
    budget.throw_if_stopped();
    const Node entered = graph.target[edge];
    merged.unite(first_target.try_emplace(number_of(graph.step[edge]), entered).first->second, entered);
  }
  std::vector<Node> numbers = merged.number_sets(graph.nodes());
  std::vector<EdgeId> originals;
  const std::vector<uint32_t> components = strong_components(graph.contracted(numbers, originals), &budget.stop_flag());
  for (Node& number : numbers) number = components[number];
  return numbers;
}

class GreedyTourSearch {
 public:
  GreedyTourSearch(const CoverageGraph& graph, const OpenGoals& open, CostBounds bounds, Budget& budget)
      : graph_(graph), open_(open), bounds_(bounds), budget_(budget), finder_(graph), nearest_(graph.nearest_edges()) {
    for (GoalId goal = 0; goal < graph.goals; ++goal) {
      if (open[goal]) by_reach_.push_back(goal);
    }
    std::ranges::stable_sort(by_reach_, {}, [&](GoalId goal) { return graph.reach(nearest_[goal]); });
  }

  std::optional<Tour> run() {
    const uint64_t good_enough = bounds_.good_enough;
    constexpr int most_attempts = 400;
    Tour best = complete({}, false);
    if (best.empty()) return std::nullopt;
    const auto keep_if_good = [&](Tour tour) {
      if (!tour.empty() && graph_.cost(tour) <= graph_.cost(best)) best = std::move(tour);
    };
    const auto is_start = [&](EdgeId edge) { return graph_.is_start(edge); };
    const auto may_spare_restarts = [&] {
      return graph_.cost(best) > good_enough && std::ranges::count_if(best, is_start) > 1;
    };
    if (may_spare_restarts()) {
      components_ = strong_components(graph_, &budget_.stop_flag());
      keep_if_good(complete({}, false));
    }
    if (may_spare_restarts() && !graph_.first_goal.empty()) {
      components_ = control_components(graph_, budget_);
      keep_if_good(complete({}, false));
    }
    uint64_t other_work = 0;
    for (int attempt = 0; attempt < most_attempts && graph_.cost(best) > good_enough; ++attempt) {
      other_work += (10 * best.size() * graph_.most_goals_per_edge) + graph_.goals;
      if (finder_.work() + other_work > work_for_attempts) break;
      keep_if_good(complete(part_of(best), true));
    }
    return best;
  }

 private:
  /// The tour up to some point, and perhaps the whole walks that come after.
  Tour part_of(const Tour& tour) {
    const auto end = tour.begin() + static_cast<std::ptrdiff_t>(random_.below(tour.size()));
    const auto is_start = [&](EdgeId edge) { return graph_.is_start(edge); };
    Tour part(random_.one_in(2) ? std::find_if(end + 1, tour.end(), is_start) : tour.end(), tour.end());
    part.insert(part.end(), tour.begin(), end);
    return part;
  }

  /// The nearest goals come first and cost least, so a tour that lags now will not catch up.
  bool lags(uint64_t cost, uint64_t met) const {
    constexpr double allowance = 1.15;
    return finder_.work() > work_for_attempts && bounds_.to_beat != UINT64_MAX &&
           static_cast<double>(cost) * static_cast<double>(by_reach_.size()) >
               allowance * static_cast<double>(bounds_.to_beat) * static_cast<double>(met);
  }

  /// Extends the tour until it meets every open goal. Returns an empty tour if it lags.
  Tour complete(Tour tour, bool vary) {
    // Past this, searches stay close by, so that a graph on which each would be long still takes linear time.
    const uint64_t ample_work = finder_.work() + 30'000'000 + (20 * uint64_t{graph_.edges()});
    constexpr uint64_t close_by = 256;
    const bool stays_in_component = !components_.empty() && (!vary || random_.one_in(2));
    OpenGoals open = open_;
    size_t followed = 0;
    uint32_t length = 0;
    uint64_t cost = 0;
    uint64_t met = 0;
    Hubs hubs;
    Hubs hubs_within;
    for (auto goal = by_reach_.begin();;) {
      budget_.throw_if_stopped();
      for (; followed < tour.size(); ++followed) {
        met += graph_.count_open(tour[followed], open);
        graph_.meet(tour[followed], open);
        cost += !graph_.is_start(tour[followed]) ? 1 : followed > 0 ? graph_.restart_cost : 0;
        length = graph_.is_start(tour[followed]) ? 0 : length + 1;
      }
      while (goal != by_reach_.end() && !open[*goal]) ++goal;
      if (goal == by_reach_.end()) return split_and_trim(graph_, tour, open_, bounds_.good_enough, budget_);
      if (!tour.empty() && lags(cost, met)) return {};
      if (tour.size() * 2 * sizeof(EdgeId) > budget_.memory().left()) throw std::bad_alloc();
      const uint64_t reach = graph_.reach(nearest_[*goal]);
      NearestGoalSearch::Query query{.most_work = finder_.work() < ample_work ? UINT64_MAX : close_by,
                                     .tie_break = vary ? static_cast<uint32_t>(random_.bits()) : 0,
                                     .hubs = vary ? nullptr : &hubs};
      if (!tour.empty()) {
        query.from = graph_.target[tour.back()];
        query.longest = std::min<uint64_t>(graph_.max_length - length, graph_.restart_cost + reach);
        NearestGoalSearch::Query local = query;
        local.within = components_;
        local.hubs = vary ? nullptr : &hubs_within;
        if ((stays_in_component && finder_.append_path(local, open, tour)) || finder_.append_path(query, open, tour))
          continue;
      }
      query.from = root;
      query.longest = reach + 1;
      if (!finder_.append_path(query, open, tour)) graph_.append_walk_to(nearest_[*goal], tour);
    }
  }

  const CoverageGraph& graph_;
  const OpenGoals& open_;
  CostBounds bounds_;
  Budget& budget_;
  NearestGoalSearch finder_;
  std::vector<EdgeId> nearest_;
  std::vector<GoalId> by_reach_;
  /// These are found once a tour has needed restarts. Meeting every goal of a component before leaving it saves some.
  std::vector<uint32_t> components_;
  /// This does not use the user's seed, so that a plan is the same on every run.
  Random random_{0};
};

}  // namespace

std::optional<Tour> greedy_tour(const CoverageGraph& graph, const OpenGoals& open, CostBounds bounds, Budget& budget) {
  return GreedyTourSearch(graph, open, bounds, budget).run();
}

}  // namespace vervet::testgen
