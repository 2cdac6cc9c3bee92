#include "testing/obligations.hpp"

#include <algorithm>
#include <map>

#include "system/expansion.hpp"

namespace vervet::testing {

Obligations::Obligations(const TransitionSystem& system, const std::atomic<bool>* stop) : system_(system), stop_(stop) {
  const ModelSignature& signature = system.signature();
  for (size_t i = 0; i < signature.fairness.size(); ++i) {
    if (std::ranges::all_of(signature.fairness[i].steps, [&](StepId step) { return is_spontaneous(signature, step); }))
      constraints_.push_back(i);
  }
  for (size_t i = 0; i < signature.state_fairness.size(); ++i) {
    const auto is_for_the_tester = [&](const StateFairness& rule) {
      return rule.line == signature.state_fairness[i].line && !signature.actions[rule.action].traits.is_spontaneous;
    };
    if (std::ranges::none_of(signature.state_fairness, is_for_the_tester)) rules_.push_back(i);
  }
}

std::vector<Obligations::Constraint> Obligations::met_by(const Word* state, StepId step) const {
  const ModelSignature& signature = system_.signature();
  std::vector<Constraint> met;
  for (const size_t index : constraints_) {
    if (std::ranges::count(signature.fairness[index].steps, step) > 0) met.push_back({index});
  }
  for (const size_t index : rules_) {
    const StateFairness& rule = signature.state_fairness[index];
    Constraint values;
    if (rule.action != signature.action_index(step)) continue;
    if (system_.match_fairness(index, state, step, values, stop_) != Truth::True) continue;
    values.push_back(signature.fairness.size() + rule.line);
    met.push_back(std::move(values));
  }
  return met;
}

std::vector<bool> Obligations::quiet_states(const StateSet& possible) const {
  if (possible.is_open()) return {};
  std::vector<bool> is_quiet(possible.size());
  std::fill_n(is_quiet.begin(), possible.roots(), true);
  possible.spread(is_quiet, true);
  const ModelSignature& signature = system_.signature();
  if (signature.elapse() == no_step) return is_quiet;
  Successors next(signature, 1);
  next.stop = stop_;
  for (uint32_t member = 0; member < possible.size(); ++member) {
    if (is_quiet[member] && first_enabled(system_, possible[member].data(), signature.actions.back().steps, next))
      return {};
  }
  return is_quiet;
}

std::optional<StepId> Obligations::unmet(const StateSet& possible, std::span<const Constraint> constraints) const {
  const std::vector<bool> is_quiet = constraints.empty() ? std::vector<bool>() : quiet_states(possible);
  if (is_quiet.empty()) return std::nullopt;
  for (const Constraint& constraint : constraints) {
    std::vector<bool> is_enabled(possible.size());
    std::optional<StepId> step;
    bool may_be_met = false;
    for (const StateSet::Edge& edge : possible.edges()) {
      if (!is_quiet[edge.source]) continue;
      if (std::ranges::count(met_by(possible[edge.source].data(), edge.step), constraint) == 0) continue;
      is_enabled[edge.source] = true;
      may_be_met |= is_quiet[edge.target];
      if (!step) step = edge.step;
    }
    if (!may_be_met && is_enabled == is_quiet) return step;
  }
  return std::nullopt;
}

bool Obligations::is_enabled(const StateSet& states, const Constraint& constraint) const {
  return std::ranges::any_of(states.edges(), [&](const StateSet::Edge& edge) {
    return std::ranges::count(met_by(states[edge.source].data(), edge.step), constraint) > 0;
  });
}

/// That is so if no quiet state is on a cycle, and each enables a constraint of which every step leaves it.
bool Obligations::must_move(const StateSet& possible) const {
  const std::vector<bool> is_quiet = quiet_states(possible);
  if (is_quiet.empty()) return false;
  std::vector<std::map<Constraint, bool>> may_stay(possible.size());
  std::vector<std::vector<uint32_t>> successors(possible.size());
  std::vector<uint32_t> predecessors(possible.size());
  for (const StateSet::Edge& edge : possible.edges()) {
    if (!is_quiet[edge.source]) continue;
    for (const Constraint& constraint : met_by(possible[edge.source].data(), edge.step))
      may_stay[edge.source][constraint] |= edge.target == edge.source;
    if (!is_quiet[edge.target] || edge.target == edge.source) continue;
    successors[edge.source].push_back(edge.target);
    ++predecessors[edge.target];
  }
  std::vector<uint32_t> sorted;
  for (uint32_t member = 0; member < possible.size(); ++member) {
    if (is_quiet[member] && std::ranges::all_of(may_stay[member], [](const auto& entry) { return entry.second; }))
      return false;
    if (predecessors[member] == 0) sorted.push_back(member);
  }
  for (size_t i = 0; i < sorted.size(); ++i) {
    for (const uint32_t successor : successors[sorted[i]]) {
      if (--predecessors[successor] == 0) sorted.push_back(successor);
    }
  }
  return sorted.size() == possible.size();
}

}  // namespace vervet::testing
