#include "testgen/tour_planning.hpp"

#include <algorithm>

#include "testgen/exact_tour.hpp"
#include "testgen/greedy_tour.hpp"
#include "testgen/postman_tour.hpp"
#include "testgen/tour_splitting.hpp"

namespace vervet::testgen {
namespace {

/// The usable edges that meet one goal.
struct GoalEdges {
  uint32_t count = 0;
  EdgeId first = none;
  /// How many of them are no self-loop, and whether all end in one node.
  uint32_t entries = 0;
  bool share_target = true;
};

class TourPlanning {
 public:
  TourPlanning(const CoverageGraph& graph, const OpenGoals& open, Budget& budget)
      : graph_(graph), open_(open), budget_(budget), forced_(graph), flexible_(open), edges_for_(graph.goals) {
    demand_common_prefix();
    demand_forced_goals();
  }

  Plan run() && {
    if (std::ranges::count(flexible_, true) == 0) {
      PostmanFlow flow = solve_postman_flow(graph_, forced_, graph_.restart_cost, budget_);
      raise_bound(flow.cost);
      consider(postman_tour(graph_, forced_, std::move(flow), budget_));
      if (!is_optimal()) bound_by_length(forced_);
      if (!is_optimal()) try_greedy();
    } else {
      const Demand relaxed = with_groups();
      raise_bound(solve_postman_flow(graph_, relaxed, graph_.restart_cost, budget_).cost);
      bound_by_length(relaxed);
      try_greedy();
      const uint64_t greedy_cost = cost_;
      if (!is_optimal()) reorder(false);
      // On a large graph the second way seldom gains where the first did not.
      constexpr uint32_t few_edges = 100'000;
      if (!is_optimal() && (cost_ < greedy_cost || graph_.edges() <= few_edges)) reorder(true);
    }
    if (!is_optimal()) {
      ExactResult exact = search_exactly(graph_, open_, cost_, budget_);
      raise_bound(exact.lower_bound);
      if (exact.tour) consider(*exact.tour);
    }
    return std::move(plan_);
  }

 private:
  bool is_optimal() const { return cost_ <= plan_.lower_bound; }
  void raise_bound(uint64_t bound) { plan_.lower_bound = std::max(plan_.lower_bound, bound); }

  void consider(const Tour& draft) {
    Tour tour = split_and_trim(graph_, draft, open_, plan_.lower_bound, budget_);
    for (const bool from_the_end : {true, false}) {
      if (graph_.cost(tour) <= plan_.lower_bound) break;
      tour = take_shortcuts(graph_, tour, first_hits(graph_, tour, open_, from_the_end), budget_);
    }
    if (graph_.cost(tour) >= cost_) return;
    cost_ = graph_.cost(tour);
    plan_.tour = std::move(tour);
  }

  void try_greedy() {
    if (const auto tour = greedy_tour(graph_, open_, {plan_.lower_bound, cost_}, budget_)) consider(*tour);
  }

  /// Every walk begins with the edges that leave it no choice, so their goals need no other edge.
  void demand_common_prefix() {
    for (Node node = root; graph_.edges_of(node).size() == 1;) {
      const EdgeId edge = graph_.first_edge[node];
      node = graph_.target[edge];
      if (graph_.parent[node] != edge) return;
      if (graph_.meet(edge, flexible_)) forced_.take[edge] = true;
    }
  }

  /// A goal is forced if it comes down to taking one edge, or to entering one node.
  void demand_forced_goals() {
    std::vector<uint32_t> entries(graph_.nodes());
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      if (!graph_.is_usable(edge)) continue;
      budget_.throw_if_stopped();
      const uint32_t enters = graph_.source[edge] != graph_.target[edge] ? 1 : 0;
      entries[graph_.target[edge]] += enters;
      for (const GoalId goal : graph_.goals_of(edge)) {
        GoalEdges& edges = edges_for_[goal];
        if (edges.count++ == 0) edges.first = edge;
        edges.entries += enters;
        edges.share_target &= graph_.target[edge] == graph_.target[edges.first];
      }
    }
    for (GoalId goal = 0; goal < graph_.goals; ++goal) {
      if (!flexible_[goal]) continue;
      const GoalEdges& edges = edges_for_[goal];
      const Node node = graph_.target[edges.first];
      if (edges.count == 1) {
        forced_.take[edges.first] = true;
        flexible_[goal] = false;
      } else if (edges.share_target && edges.entries == entries[node]) {
        forced_.enter[node] = true;
        flexible_[goal] = false;
      }
    }
  }

  /// The forced demand, and a group for as many flexible goals as share no edge with it or each other, the rarest
  /// first.
  Demand with_groups() const {
    std::vector<GoalId> rarest;
    std::vector<std::vector<uint32_t>> labels_of(graph_.goals);
    std::vector<uint32_t> group_of(graph_.labels(), none);
    std::vector<bool> is_claimed(group_of.size());
    std::vector<bool> is_listed(group_of.size());
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      const uint32_t label = graph_.label[edge];
      if (label == none || !graph_.is_usable(edge)) continue;
      budget_.throw_if_stopped();
      if (forced_.take[edge]) is_claimed[label] = true;
      if (is_listed[label]) continue;
      is_listed[label] = true;
      for (const GoalId goal : graph_.goals_of(edge)) {
        if (!flexible_[goal]) continue;
        if (labels_of[goal].empty()) rarest.push_back(goal);
        labels_of[goal].push_back(label);
      }
    }
    std::ranges::stable_sort(rarest, {}, [&](GoalId goal) { return edges_for_[goal].count; });
    Demand relaxed = forced_;
    for (const GoalId goal : rarest) {
      if (std::ranges::any_of(labels_of[goal], [&](uint32_t label) { return is_claimed[label]; })) continue;
      for (const uint32_t label : labels_of[goal]) {
        is_claimed[label] = true;
        group_of[label] = relaxed.groups;
      }
      ++relaxed.groups;
    }
    relaxed.group.assign(graph_.edges(), none);
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      if (graph_.label[edge] != none && graph_.is_usable(edge)) relaxed.group[edge] = group_of[graph_.label[edge]];
    }
    return relaxed;
  }

  /// Under a length limit, the steps need some number of walks, and each further walk adds steps from the start.
  void bound_by_length(Demand demand) {
    constexpr int most_rounds = 3;
    if (graph_.max_length == none) return;
    for (int round = 0; round < most_rounds; ++round) {
      const uint64_t steps = solve_postman_flow(graph_, demand, 0, budget_).cost;
      const auto walks = static_cast<uint32_t>((steps + graph_.max_length - 1) / graph_.max_length);
      if (walks <= demand.least_walks) break;
      demand.least_walks = walks;
    }
    if (demand.least_walks > 1) raise_bound(solve_postman_flow(graph_, demand, graph_.restart_cost, budget_).cost);
  }

  /// Keeps the edges by which the best tour meets the flexible goals, and lets the postman choose their order.
  void reorder(bool from_the_end) {
    Demand chosen = forced_;
    for (const size_t stop : first_hits(graph_, plan_.tour, flexible_, from_the_end))
      chosen.take[plan_.tour[stop]] = true;
    consider(postman_tour(graph_, chosen, solve_postman_flow(graph_, chosen, graph_.restart_cost, budget_), budget_));
  }

  const CoverageGraph& graph_;
  const OpenGoals& open_;
  Budget& budget_;
  Demand forced_;
  OpenGoals flexible_;
  std::vector<GoalEdges> edges_for_;
  Plan plan_;
  uint64_t cost_ = UINT64_MAX;
};

/// A label that alone meets some goal must be taken, so its other goals need no planning. This leaves such a label only
/// that goal, and numbers the goals anew. The rows of a covering array have very many goals each, and keep one.
CoverageGraph without_implied_goals(const CoverageGraph& graph, const OpenGoals& open) {
  std::vector<EdgeId> edge_of(graph.labels(), none);
  for (EdgeId edge = 0; edge < graph.edges(); ++edge) {
    if (graph.label[edge] != none && graph.is_usable(edge)) edge_of[graph.label[edge]] = edge;
  }
  const auto goals_of = [&](EdgeId edge) { return edge != none ? graph.goals_of(edge) : std::span<const GoalId>(); };
  std::vector<uint32_t> labels_with(graph.goals);
  for (const EdgeId edge : edge_of) {
    for (const GoalId goal : goals_of(edge)) ++labels_with[goal];
  }
  OpenGoals needed = open;
  for (const EdgeId edge : edge_of) {
    const std::span<const GoalId> goals = goals_of(edge);
    const auto own = std::ranges::find_if(goals, [&](GoalId goal) { return open[goal] && labels_with[goal] == 1; });
    if (own == goals.end()) continue;
    graph.meet(edge, needed);
    needed[*own] = true;
  }
  CoverageGraph reduced{static_cast<const Digraph&>(graph), graph.step, graph.label};
  reduced.depth = graph.depth;
  reduced.parent = graph.parent;
  reduced.restart_cost = graph.restart_cost;
  reduced.max_length = graph.max_length;
  std::vector<GoalId> renumbered(graph.goals, none);
  for (const EdgeId edge : edge_of) {
    for (const GoalId goal : goals_of(edge)) {
      if (!needed[goal]) continue;
      if (renumbered[goal] == none) renumbered[goal] = reduced.goals++;
      reduced.label_goals.push_back(renumbered[goal]);
    }
    reduced.close_label();
  }
  return reduced;
}

}  // namespace

Plan plan_tour(const CoverageGraph& graph, const OpenGoals& open, Budget& budget) {
  if (std::ranges::count(open, true) == 0) return {};
  const MemoryReservation reservation(budget, size_t{graph.goals} * sizeof(GoalEdges));
  constexpr uint32_t many_goals = 64;
  if (graph.most_goals_per_edge < many_goals) return TourPlanning(graph, open, budget).run();
  const CoverageGraph reduced = without_implied_goals(graph, open);
  return TourPlanning(reduced, OpenGoals(reduced.goals, true), budget).run();
}

}  // namespace vervet::testgen
