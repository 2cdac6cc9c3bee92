#include "testgen/tailor.hpp"

#include <algorithm>
#include <deque>

#include "testgen/router.hpp"

namespace vervet::testgen {
namespace {

/// Drops steps from the ends of walks while other steps meet their goals.
void trim(const Course& course, Tour& tour, const OpenGoals& open) {
  std::vector<uint64_t> meetings(course.goals);
  for (const EdgeId edge : tour) {
    for (const GoalId goal : course.goals_of(edge)) ++meetings[goal];
  }
  const auto is_met_elsewhere = [&](GoalId goal) { return !open[goal] || meetings[goal] > 1; };
  bool is_last = true;
  for (auto place = tour.rbegin(); place != tour.rend(); ++place) {
    const EdgeId edge = *place;
    const bool is_dropped = is_last && std::ranges::all_of(course.goals_of(edge), is_met_elsewhere);
    is_last = is_dropped || course.is_start(edge);
    if (!is_dropped) continue;
    for (const GoalId goal : course.goals_of(edge)) --meetings[goal];
    *place = none;
  }
  std::erase(tour, none);
}

}  // namespace

std::vector<size_t> milestones(const Course& course, const Tour& tour, OpenGoals open, bool from_the_end) {
  std::vector<size_t> stops;
  for (size_t i = 0; i < tour.size(); ++i) {
    const size_t position = from_the_end ? tour.size() - 1 - i : i;
    if (course.meet(tour[position], open)) stops.push_back(position);
  }
  if (from_the_end) std::ranges::reverse(stops);
  return stops;
}

Tour cut(const Course& course, const Tour& tour, std::span<const size_t> stops, Budget& budget) {
  const Charge charge(budget, (stops.size() * 32) + (tour.size() * 2 * sizeof(EdgeId)));
  // A walk that makes the stops from `first` to `last` has `lead(first) + stops[last]` steps. The lead only falls
  // within one walk of the tour, so the walks that are short enough form a sliding window.
  const auto lead = [&](size_t stop) { return course.reach(tour[stops[stop]]) - static_cast<int64_t>(stops[stop]); };
  std::vector<int64_t> cost_before(stops.size() + 1);
  std::vector<size_t> opened_at(stops.size());
  const auto rank = [&](size_t first) { return cost_before[first] + lead(first); };
  std::deque<size_t> window;
  size_t position = 0;
  for (size_t last = 0; last < stops.size(); ++last) {
    for (; position <= stops[last]; ++position) {
      if (course.is_start(tour[position])) window.clear();
    }
    while (!window.empty() && rank(window.back()) > rank(last)) window.pop_back();
    window.push_back(last);
    const auto here = static_cast<int64_t>(stops[last]);
    while (lead(window.front()) + here > course.max_length) window.pop_front();
    opened_at[last] = window.front();
    cost_before[last + 1] = rank(window.front()) + here + static_cast<int64_t>(course.restart_cost);
  }
  std::vector<size_t> ends;
  size_t length = 0;
  for (size_t end = stops.size(); end > 0; end = opened_at[end - 1]) {
    ends.push_back(end - 1);
    length += static_cast<size_t>(lead(opened_at[end - 1]) + 1) + stops[end - 1];
  }
  const Charge for_result(budget, length * sizeof(EdgeId));
  Tour walks;
  walks.reserve(length);
  for (auto last = ends.rbegin(); last != ends.rend(); ++last) {
    budget.throw_if_stopped();
    size_t first = stops[opened_at[*last]];
    // The tour's own way there is kept if it is as short, for it may meet more.
    const size_t reach = course.reach(tour[first]);
    if (course.is_start(tour[first - reach])) {
      first -= reach;
      walks.push_back(tour[first]);
    } else {
      course.append_walk_to(tour[first], walks);
    }
    walks.insert(walks.end(), tour.data() + first + 1, tour.data() + stops[*last] + 1);
  }
  return walks;
}

Tour straighten(const Course& course, const Tour& tour, std::span<const size_t> stops, Budget& budget) {
  constexpr uint64_t work_per_step = 32;
  const Charge charge(budget, (tour.size() + (3 * size_t{course.nodes()})) * sizeof(EdgeId));
  Router router(course);
  Tour straight;
  size_t done = 0;
  for (const size_t stop : stops) {
    budget.throw_if_stopped();
    const auto stretch = std::span(tour).subspan(done, stop + 1 - done);
    const bool may_shrink =
        stretch.size() > 1 && std::ranges::none_of(stretch, [&](EdgeId edge) { return course.is_start(edge); });
    const Router::Search search{course.source[stretch[0]], stretch.size() - 1, work_per_step * stretch.size()};
    if (!may_shrink || !router.append_path_like(search, tour[stop], straight))
      straight.insert(straight.end(), stretch.begin(), stretch.end());
    done = stop + 1;
  }
  return straight;
}

Tour tailor(const Course& course, const Tour& tour, const OpenGoals& open, uint64_t good_enough, Budget& budget) {
  constexpr int most_rounds = 6;
  Tour best;
  for (int round = 0; round < most_rounds; ++round) {
    const Tour& last = round == 0 ? tour : best;
    Tour next = cut(course, last, milestones(course, last, open, round % 2 == 1), budget);
    trim(course, next, open);
    if (round > 0 && course.cost(next) >= course.cost(best)) break;
    best = std::move(next);
    if (course.cost(best) <= good_enough) break;
  }
  return best;
}

}  // namespace vervet::testgen
