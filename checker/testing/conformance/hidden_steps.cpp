#include "testing/conformance/hidden_steps.hpp"

#include <algorithm>

#include "ir/signature.hpp"

namespace vervet::testing {
namespace {

/// Without the state, this says whether the step is hidden in some state.
bool is_hidden_step(const codegen::CompiledModel& system, const Word* state, StepId step) {
  const size_t index = system.signature().action_index(step);
  const ActionInfo& action = system.signature().actions[index];
  if (action.traits.is_spontaneous || (state != nullptr && !action.has_slots())) return true;
  const auto members = state != nullptr ? system.members(state, step) : std::nullopt;
  return std::ranges::any_of(system.model().hidden, [&](const ir::Fairness::Alternative& pattern) {
    return system.model().starts.size() + pattern.action == index &&
           ir::matches_pattern(pattern, action, step, members ? &*members : nullptr);
  });
}

}  // namespace

HiddenSteps hidden_steps(const codegen::CompiledModel& system) {
  const ir::Model& model = system.model();
  if (model.hidden.empty()) return {spontaneous_steps(system.signature())};
  HiddenSteps hidden;
  for (uint32_t step = system.signature().steps.begin; step < system.signature().steps.end; ++step) {
    if (!is_hidden_step(system, nullptr, StepId{step})) continue;
    if (hidden.steps.empty() || hidden.steps.back().end != step) hidden.steps.push_back({step, step});
    ++hidden.steps.back().end;
  }
  const auto names_a_member = [&](const auto& pattern) {
    return pattern.names_a_member_of(model.actions[pattern.action]);
  };
  if (std::ranges::any_of(model.hidden, names_a_member))
    hidden.filter = [&system](const Word* state, StepId step) { return is_hidden_step(system, state, step); };
  return hidden;
}

}  // namespace vervet::testing
