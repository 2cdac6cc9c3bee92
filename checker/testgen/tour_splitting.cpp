#include "testgen/tour_splitting.hpp"

#include <algorithm>
#include <deque>

#include "testgen/nearest_goal.hpp"

namespace vervet::testgen {
namespace {

/// Drops steps from the ends of walks while other steps meet their goals.
void trim(const CoverageGraph& graph, Tour& tour, const OpenGoals& open) {
  std::vector<uint64_t> hits(graph.goals);
  for (const EdgeId edge : tour) {
    for (const GoalId goal : graph.goals_of(edge)) ++hits[goal];
  }
  const auto is_met_elsewhere = [&](GoalId goal) { return !open[goal] || hits[goal] > 1; };
  bool is_last = true;
  for (auto place = tour.rbegin(); place != tour.rend(); ++place) {
    const EdgeId edge = *place;
    const bool is_dropped = is_last && std::ranges::all_of(graph.goals_of(edge), is_met_elsewhere);
    is_last = is_dropped || graph.is_start(edge);
    if (!is_dropped) continue;
    for (const GoalId goal : graph.goals_of(edge)) --hits[goal];
    *place = none;
  }
  std::erase(tour, none);
}

}  // namespace

std::vector<size_t> first_hits(const CoverageGraph& graph, const Tour& tour, OpenGoals open, bool from_the_end) {
  std::vector<size_t> stops;
  for (size_t i = 0; i < tour.size(); ++i) {
    const size_t position = from_the_end ? tour.size() - 1 - i : i;
    if (graph.meet(tour[position], open)) stops.push_back(position);
  }
  if (from_the_end) std::ranges::reverse(stops);
  return stops;
}

Tour split_tour(const CoverageGraph& graph, const Tour& tour, std::span<const size_t> stops, Budget& budget) {
  const MemoryReservation reservation(budget, (stops.size() * 32) + (tour.size() * 2 * sizeof(EdgeId)));
  // A walk that makes the stops from `first` to `last` has `lead(first) + stops[last]` steps. The lead only falls
  // within one walk of the tour, so the walks that are short enough form a sliding window.
  const auto lead = [&](size_t stop) { return graph.reach(tour[stops[stop]]) - static_cast<int64_t>(stops[stop]); };
  std::vector<int64_t> cost_before(stops.size() + 1);
  std::vector<size_t> opened_at(stops.size());
  const auto rank = [&](size_t first) { return cost_before[first] + lead(first); };
  std::deque<size_t> window;
  size_t position = 0;
  for (size_t last = 0; last < stops.size(); ++last) {
    for (; position <= stops[last]; ++position) {
      if (graph.is_start(tour[position])) window.clear();
    }
    while (!window.empty() && rank(window.back()) > rank(last)) window.pop_back();
    window.push_back(last);
    const auto here = static_cast<int64_t>(stops[last]);
    while (lead(window.front()) + here > graph.max_length) window.pop_front();
    opened_at[last] = window.front();
    cost_before[last + 1] = rank(window.front()) + here + static_cast<int64_t>(graph.restart_cost);
  }
  std::vector<size_t> ends;
  size_t length = 0;
  for (size_t end = stops.size(); end > 0; end = opened_at[end - 1]) {
    ends.push_back(end - 1);
    length += static_cast<size_t>(lead(opened_at[end - 1]) + 1) + stops[end - 1];
  }
  const MemoryReservation for_result(budget, length * sizeof(EdgeId));
  Tour walks;
  walks.reserve(length);
  for (auto last = ends.rbegin(); last != ends.rend(); ++last) {
    budget.throw_if_stopped();
    size_t first = stops[opened_at[*last]];
    // The tour's own way there is kept if it is as short, for it may meet more.
    const size_t reach = graph.reach(tour[first]);
    if (graph.is_start(tour[first - reach])) {
      first -= reach;
      walks.push_back(tour[first]);
    } else {
      graph.append_walk_to(tour[first], walks);
    }
    walks.insert(walks.end(), tour.data() + first + 1, tour.data() + stops[*last] + 1);
  }
  return walks;
}

Tour take_shortcuts(const CoverageGraph& graph, const Tour& tour, std::span<const size_t> stops, Budget& budget) {
  constexpr uint64_t work_per_step = 32;
  const MemoryReservation reservation(budget, (tour.size() + (3 * size_t{graph.nodes()})) * sizeof(EdgeId));
  NearestGoalSearch finder(graph);
  Tour shorter;
  size_t done = 0;
  for (const size_t stop : stops) {
    budget.throw_if_stopped();
    const auto stretch = std::span(tour).subspan(done, stop + 1 - done);
    const bool may_shrink =
        stretch.size() > 1 && std::ranges::none_of(stretch, [&](EdgeId edge) { return graph.is_start(edge); });
    const NearestGoalSearch::Query query{graph.source[stretch[0]], stretch.size() - 1, work_per_step * stretch.size()};
    if (!may_shrink || !finder.append_path_like(query, tour[stop], shorter))
      shorter.insert(shorter.end(), stretch.begin(), stretch.end());
    done = stop + 1;
  }
  return shorter;
}

Tour split_and_trim(const CoverageGraph& graph, const Tour& tour, const OpenGoals& open, uint64_t good_enough,
                    Budget& budget) {
  constexpr int most_rounds = 6;
  Tour best;
  for (int round = 0; round < most_rounds; ++round) {
    const Tour& last = round == 0 ? tour : best;
    Tour next = split_tour(graph, last, first_hits(graph, last, open, round % 2 == 1), budget);
    trim(graph, next, open);
    if (round > 0 && graph.cost(next) >= graph.cost(best)) break;
    best = std::move(next);
    if (graph.cost(best) <= good_enough) break;
  }
  return best;
}

}  // namespace vervet::testgen
