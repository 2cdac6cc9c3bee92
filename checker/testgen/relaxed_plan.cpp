#include "testgen/relaxed_plan.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace vervet::testgen {

RelaxedPlanner::RelaxedPlanner(const RelaxedModel& model)
    : model_(model), image_(model.tests ? model.tests->words() : 0), waiting_(model.operators.size()) {}

RelaxedPlanner::Estimate RelaxedPlanner::estimate(const Word* state, const OpenGoals& wanted, uint32_t tie_break) {
  std::ranges::fill(image_, 0);
  // A state in which the tests cannot be made rules nothing out.
  if (model_.tests && model_.tests->project(state, image_.data())) std::ranges::fill(image_, 1);
  helpful_.clear();
  work_ += model_.conditions.size() + model_.operators.size();
  const GoalId goal = find_costs(wanted, tie_break);
  return {goal, goal == none ? 0 : extract_plan(goal)};
}

bool RelaxedPlanner::is_helpful(StepId step) const {
  const auto found = std::ranges::upper_bound(helpful_, number_of(step), {}, &Range::begin);
  return found != helpful_.begin() && std::prev(found)->contains(number_of(step));
}

/// A counter is taken to move by one with each step.
uint64_t RelaxedPlanner::gap(uint32_t condition) const {
  constexpr Word widest = Word{1} << 24;
  const uint32_t word = model_.conditions[condition].difference;
  return word == none ? 0 : std::min({image_[word], Word{0} - image_[word], widest});
}

/// Dijkstra's algorithm, as Knuth (1977) extended it to operators that need several conditions.
GoalId RelaxedPlanner::find_costs(const OpenGoals& wanted, uint32_t tie_break) {
  constexpr uint64_t highest_cost = (uint64_t{1} << 31) - 1;
  constexpr uint32_t golden_ratio = 0x9e3779b9;
  cost_.assign(model_.conditions.size(), UINT64_MAX);
  achiever_.assign(cost_.size(), none);
  sum_.assign(waiting_.size(), 0);
  const auto rank = [&](uint32_t number) { return tie_break == 0 ? number : (number ^ tie_break) * golden_ratio; };
  using Entry = std::pair<uint64_t, uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  const auto apply = [&](uint32_t index) {
    const RelaxedModel::Operator& applied = model_.operators[index];
    work_ += applied.achieves.size();
    for (const uint32_t condition : applied.achieves) {
      if (condition < wanted.size() && !wanted[condition]) continue;
      const uint64_t cost = std::min(sum_[index] + (applied.steps.empty() ? 0 : 1) + gap(condition), highest_cost);
      if (cost >= cost_[condition]) continue;
      cost_[condition] = cost;
      achiever_[condition] = index;
      queue.emplace((cost << 32) | rank(condition), condition);
    }
  };
  const auto settle = [&](uint32_t condition) {
    for (const uint32_t user : model_.conditions[condition].users) {
      sum_[user] += cost_[condition];
      if (--waiting_[user] == 0) apply(user);
    }
  };
  for (uint32_t condition = 0; condition < cost_.size(); ++condition) {
    const uint32_t word = model_.conditions[condition].truth;
    if (word != none && image_[word] != 0) cost_[condition] = 0;
  }
  for (uint32_t index = 0; index < waiting_.size(); ++index) {
    waiting_[index] = static_cast<uint32_t>(model_.operators[index].needs.size());
    if (waiting_[index] == 0) apply(index);
  }
  for (uint32_t condition = 0; condition < cost_.size(); ++condition) {
    if (cost_[condition] == 0 && achiever_[condition] == none) settle(condition);
  }
  while (!queue.empty()) {
    const auto [key, condition] = queue.top();
    queue.pop();
    if (key >> 32 != cost_[condition]) continue;
    if (condition < wanted.size()) return condition;
    settle(condition);
  }
  return none;
}

/// Each operator counts once, however many conditions it serves.
uint64_t RelaxedPlanner::extract_plan(GoalId goal) {
  uint64_t steps = 0;
  std::vector<bool> is_planned(waiting_.size());
  for (std::vector<uint32_t> pending{goal}; !pending.empty();) {
    const uint32_t condition = pending.back();
    pending.pop_back();
    const uint32_t index = std::exchange(achiever_[condition], none);
    if (index == none) continue;
    steps += gap(condition);
    if (is_planned[index]) continue;
    is_planned[index] = true;
    const RelaxedModel::Operator& planned = model_.operators[index];
    pending.insert(pending.end(), planned.needs.begin(), planned.needs.end());
    if (planned.steps.empty()) continue;
    ++steps;
    if (sum_[index] == 0) helpful_.push_back(planned.steps);
  }
  std::ranges::sort(helpful_, {}, &Range::begin);
  return steps;
}

}  // namespace vervet::testgen
