#include "testgen/limited_tour.hpp"

#include <algorithm>

#include "testgen/nearest_goal.hpp"
#include "testgen/tour_planning.hpp"

namespace vervet::testgen {
namespace {

/// The first steps of a tour.
Tour first_steps(const CoverageGraph& graph, const Tour& tour, uint64_t steps) {
  auto end = tour.begin();
  for (; end != tour.end() && steps > 0; ++end) steps -= graph.is_start(*end) ? 0U : 1U;
  return {tour.begin(), end};
}

/// Goes on to the nearest open goal while the steps last. Restarts count no steps.
Tour extended(const CoverageGraph& graph, Tour tour, OpenGoals open, uint64_t most_steps, Budget& budget) {
  NearestGoalSearch search(graph);
  uint64_t length = 0;
  for (size_t counted = 0; true;) {
    budget.throw_if_stopped();
    for (const EdgeId edge : std::span(tour).subspan(counted)) {
      graph.meet(edge, open);
      length = graph.is_start(edge) ? 0 : length + 1;
      if (length > 0) --most_steps;
    }
    counted = tour.size();
    const uint64_t room = std::min<uint64_t>(most_steps, graph.max_length - length);
    if (!tour.empty() && search.append_path({.from = graph.target[tour.back()], .longest = room}, open, tour)) continue;
    if (!search.append_path({.longest = std::min<uint64_t>(most_steps, graph.max_length) + 1}, open, tour)) return tour;
  }
}

int64_t count_met(const CoverageGraph& graph, const Tour& tour, const OpenGoals& open) {
  OpenGoals left = open;
  for (const EdgeId edge : tour) graph.meet(edge, left);
  return std::ranges::count(open, true) - std::ranges::count(left, true);
}

}  // namespace

Tour tour_within(const CoverageGraph& graph, const ModelSignature& signature, const OpenGoals& open, const Tour& whole,
                 uint64_t most_steps, Budget& budget) {
  constexpr size_t bytes_per_copied_edge = 24;
  const MemoryReservation reservation(budget, size_t{graph.edges()} * bytes_per_copied_edge);
  CoverageGraph by_action = graph;
  by_action.use_labels_as_goals(static_cast<uint32_t>(signature.actions.size()));
  by_action.most_goals_per_edge = 1;
  OpenGoals actions(by_action.goals);
  for (EdgeId edge = 0; edge < graph.edges(); ++edge) {
    const bool counts = !graph.is_start(edge) && graph.is_usable(edge);
    by_action.label[edge] = counts ? static_cast<uint32_t>(signature.action_index(graph.step[edge])) : none;
    if (counts) actions[by_action.label[edge]] = true;
  }
  const auto worth = [&](const Tour& tour) {
    return std::pair(count_met(by_action, tour, actions), count_met(graph, tour, open));
  };
  Tour best = first_steps(graph, whole, most_steps);
  const Tour every_action = plan_tour(by_action, actions, budget).tour;
  for (const Tour& beginning :
       {Tour(), first_steps(graph, every_action, most_steps), extended(by_action, {}, actions, most_steps, budget)}) {
    Tour tour = extended(graph, beginning, open, most_steps, budget);
    if (worth(tour) > worth(best)) best = std::move(tour);
  }
  return best;
}

}  // namespace vervet::testgen
