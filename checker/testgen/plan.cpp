#include "testgen/plan.hpp"

#include <algorithm>

#include "testgen/exact.hpp"
#include "testgen/greedy.hpp"
#include "testgen/postman.hpp"
#include "testgen/tailor.hpp"

namespace vervet::testgen {
namespace {

/// The usable edges that meet one goal.
struct Ways {
  uint32_t count = 0;
  EdgeId first = none;
  /// Those that are no self-loop, and whether all end in one node.
  uint32_t entries = 0;
  bool share_target = true;
};

class Planning {
 public:
  Planning(const Course& course, const OpenGoals& open, Budget& budget)
      : course_(course), open_(open), budget_(budget), firm_(course), loose_(open), ways_(course.goals) {
    demand_the_opening();
    demand_firm_goals();
  }

  Plan run() && {
    if (std::ranges::count(loose_, true) == 0) {
      Balance flow = balance(course_, firm_, course_.restart_cost, budget_);
      raise_bound(flow.cost);
      consider(postman_tour(course_, firm_, std::move(flow), budget_));
      if (!is_optimal()) bound_by_length(firm_);
      if (!is_optimal()) try_greedy();
    } else {
      const Demand relaxed = with_groups();
      raise_bound(balance(course_, relaxed, course_.restart_cost, budget_).cost);
      bound_by_length(relaxed);
      try_greedy();
      const uint64_t greedy_cost = cost_;
      if (!is_optimal()) reorder(false);
      // On a large course the second way seldom gains where the first did not.
      constexpr uint32_t few_edges = 100'000;
      if (!is_optimal() && (cost_ < greedy_cost || course_.edges() <= few_edges)) reorder(true);
    }
    if (!is_optimal()) {
      ExactResult exact = search_exactly(course_, open_, cost_, budget_);
      raise_bound(exact.lower_bound);
      if (exact.tour) consider(*exact.tour);
    }
    return std::move(plan_);
  }

 private:
  bool is_optimal() const { return cost_ <= plan_.lower_bound; }
  void raise_bound(uint64_t bound) { plan_.lower_bound = std::max(plan_.lower_bound, bound); }

  void consider(const Tour& draft) {
    Tour tour = tailor(course_, draft, open_, plan_.lower_bound, budget_);
    for (const bool from_the_end : {true, false}) {
      if (course_.cost(tour) <= plan_.lower_bound) break;
      tour = straighten(course_, tour, milestones(course_, tour, open_, from_the_end), budget_);
    }
    if (course_.cost(tour) >= cost_) return;
    cost_ = course_.cost(tour);
    plan_.tour = std::move(tour);
  }

  void try_greedy() {
    if (const auto tour = greedy_tour(course_, open_, {plan_.lower_bound, cost_}, budget_)) consider(*tour);
  }

  /// As long as a walk has no choice, what it meets there is met there first.
  void demand_the_opening() {
    for (Node node = root; course_.edges_of(node).size() == 1;) {
      const EdgeId edge = course_.first_edge[node];
      node = course_.target[edge];
      if (course_.parent[node] != edge) return;
      if (course_.meet(edge, loose_)) firm_.take[edge] = true;
    }
  }

  /// A goal is firm if it comes down to taking one edge, or to entering one node.
  void demand_firm_goals() {
    std::vector<uint32_t> entries(course_.nodes());
    for (EdgeId edge = 0; edge < course_.edges(); ++edge) {
      if (!course_.is_usable(edge)) continue;
      const uint32_t enters = course_.source[edge] != course_.target[edge] ? 1 : 0;
      entries[course_.target[edge]] += enters;
      for (const GoalId goal : course_.goals_of(edge)) {
        Ways& ways = ways_[goal];
        if (ways.count++ == 0) ways.first = edge;
        ways.entries += enters;
        ways.share_target &= course_.target[edge] == course_.target[ways.first];
      }
    }
    for (GoalId goal = 0; goal < course_.goals; ++goal) {
      if (!loose_[goal]) continue;
      const Ways& ways = ways_[goal];
      const Node node = course_.target[ways.first];
      if (ways.count == 1) {
        firm_.take[ways.first] = true;
        loose_[goal] = false;
      } else if (ways.share_target && ways.entries == entries[node]) {
        firm_.enter[node] = true;
        loose_[goal] = false;
      }
    }
  }

  /// The firm demand, and a group for as many loose goals as share no edge with it or each other, the rarest first.
  Demand with_groups() const {
    std::vector<GoalId> rarest;
    std::vector<std::vector<uint32_t>> labels_of(course_.goals);
    std::vector<uint32_t> group_of(course_.labels(), none);
    std::vector<bool> is_claimed(group_of.size());
    std::vector<bool> is_listed(group_of.size());
    for (EdgeId edge = 0; edge < course_.edges(); ++edge) {
      const uint32_t label = course_.label[edge];
      if (label == none || !course_.is_usable(edge)) continue;
      if (firm_.take[edge]) is_claimed[label] = true;
      if (is_listed[label]) continue;
      is_listed[label] = true;
      for (const GoalId goal : course_.goals_of(edge)) {
        if (!loose_[goal]) continue;
        if (labels_of[goal].empty()) rarest.push_back(goal);
        labels_of[goal].push_back(label);
      }
    }
    std::ranges::stable_sort(rarest, {}, [&](GoalId goal) { return ways_[goal].count; });
    Demand relaxed = firm_;
    for (const GoalId goal : rarest) {
      if (std::ranges::any_of(labels_of[goal], [&](uint32_t label) { return is_claimed[label]; })) continue;
      for (const uint32_t label : labels_of[goal]) {
        is_claimed[label] = true;
        group_of[label] = relaxed.groups;
      }
      ++relaxed.groups;
    }
    relaxed.group.assign(course_.edges(), none);
    for (EdgeId edge = 0; edge < course_.edges(); ++edge) {
      if (course_.label[edge] != none && course_.is_usable(edge)) relaxed.group[edge] = group_of[course_.label[edge]];
    }
    return relaxed;
  }

  /// So many steps need so many walks, whose ways from the start add steps in turn.
  void bound_by_length(Demand demand) {
    constexpr int most_rounds = 3;
    if (course_.max_length == none) return;
    for (int round = 0; round < most_rounds; ++round) {
      const uint64_t steps = balance(course_, demand, 0, budget_).cost;
      const auto walks = static_cast<uint32_t>((steps + course_.max_length - 1) / course_.max_length);
      if (walks <= demand.least_walks) break;
      demand.least_walks = walks;
    }
    if (demand.least_walks > 1) raise_bound(balance(course_, demand, course_.restart_cost, budget_).cost);
  }

  /// Keeps the edges by which the best tour meets the loose goals, and lets the postman choose their order.
  void reorder(bool from_the_end) {
    Demand chosen = firm_;
    for (const size_t stop : milestones(course_, plan_.tour, loose_, from_the_end))
      chosen.take[plan_.tour[stop]] = true;
    consider(postman_tour(course_, chosen, balance(course_, chosen, course_.restart_cost, budget_), budget_));
  }

  const Course& course_;
  const OpenGoals& open_;
  Budget& budget_;
  Demand firm_;
  OpenGoals loose_;
  std::vector<Ways> ways_;
  Plan plan_;
  uint64_t cost_ = UINT64_MAX;
};

}  // namespace

Plan plan_tour(const Course& course, const OpenGoals& open, Budget& budget) {
  if (std::ranges::count(open, true) == 0) return {};
  const Charge charge(budget, size_t{course.goals} * sizeof(Ways));
  return Planning(course, open, budget).run();
}

}  // namespace vervet::testgen
