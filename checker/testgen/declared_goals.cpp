#include "testgen/declared_goals.hpp"

#include <algorithm>

#include "testgen/mutant.hpp"

namespace vervet::testgen {
namespace {

DeclaredGoals goals_of_kind(const ModelSignature& signature, GoalKind kind) {
  DeclaredGoals declared;
  for (const CoverageGoal& goal : signature.goals) {
    declared.index_of.emplace_back();
    if (goal.kind != kind) continue;
    declared.index_of.back() = static_cast<uint32_t>(declared.goals.size());
    declared.goals.push_back(goal);
  }
  const auto select = [&](const std::vector<uint32_t>& goals) {
    std::vector<uint32_t> selected;
    for (const uint32_t goal : goals) {
      if (const auto index = declared.index_of[goal]) selected.push_back(*index);
    }
    return selected;
  };
  for (const ActionInfo& action : signature.actions)
    declared.marks.push_back({select(action.marks.always), select(action.marks.sometimes)});
  return declared;
}

DeclaredGoals with_actions(const ModelSignature& signature, DeclaredGoals declared) {
  declared.marks.resize(signature.actions.size());
  declared.index_of.resize(signature.goals.size());
  for (size_t index = 0; index < signature.actions.size(); ++index) {
    const ActionInfo& action = signature.actions[index];
    if (signature.is_start(action)) continue;
    declared.marks[index].always.push_back(static_cast<uint32_t>(declared.goals.size()));
    const auto why = [excuse = action.excuse](const std::vector<bool>&) {
      return excuse == Excuse::ConstantSwitch ? "a constant switches it off" : "it is never enabled";
    };
    declared.goals.push_back(
        {.kind = GoalKind::Edge, .name = action.name, .is_excused = action.is_excused(), .why_impossible = why});
  }
  return declared;
}

}  // namespace

MetGoals DeclaredGoals::met_by(const TransitionSystem& system, const Word* state, StepId step) const {
  const ActionMarks& own = marks[system.signature().action_index(step)];
  if (own.sometimes.empty()) return {own.always};
  MetGoals met;
  for (const uint32_t goal : system.goals_marked(state, step)) {
    if (const auto index = index_of[goal]) met.goals.push_back(*index);
    met.is_forbidden |= system.signature().goals[goal].kind == GoalKind::Forbidden;
  }
  if (!met.is_forbidden) met.goals.insert(met.goals.end(), own.always.begin(), own.always.end());
  std::ranges::sort(met.goals);
  met.goals.erase(std::ranges::unique(met.goals).begin(), met.goals.end());
  return met;
}

bool has_vertices(const ModelSignature& signature) {
  return std::ranges::count(signature.goals, GoalKind::Vertex, &CoverageGoal::kind) > 0;
}

DeclaredGoals declared_goals(const ModelSignature& signature, Cover cover) {
  if (cover == Cover::Vertices) return goals_of_kind(signature, GoalKind::Vertex);
  if (cover == Cover::Requirements) return goals_of_kind(signature, GoalKind::Requirement);
  if (cover == Cover::Refusals) return goals_of_kind(signature, GoalKind::Statement);
  if (cover == Cover::Branches) return with_actions(signature, goals_of_kind(signature, GoalKind::Statement));
  return has_vertices(signature) ? goals_of_kind(signature, GoalKind::Edge) : with_actions(signature, {});
}

DeclaredGoals declared_goals(const ModelSignature& signature, const Mutants& mutants) {
  DeclaredGoals declared{mutants.goals, std::vector<ActionMarks>(signature.actions.size())};
  // Any step may kill a mutant, so they are put down to a start, which no analysis finds dead.
  for (uint32_t goal = 0; goal < declared.goals.size() && !declared.marks.empty(); ++goal)
    declared.marks[0].sometimes.push_back(goal);
  return declared;
}

}  // namespace vervet::testgen
