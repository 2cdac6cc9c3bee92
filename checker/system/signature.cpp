#include "system/signature.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace vervet {

std::vector<uint32_t> argument_ranks(std::span<const Parameter> parameters, uint32_t list) {
  std::vector<uint32_t> ranks(parameters.size());
  for (size_t i = parameters.size(); i-- > 0; list /= parameters[i].size) ranks[i] = list % parameters[i].size;
  return ranks;
}

std::string show_call(const std::string& name, std::span<const Parameter> parameters, uint32_t list) {
  if (parameters.empty()) return name;
  std::vector<std::string> arguments;
  for (const uint32_t rank : argument_ranks(parameters, list)) {
    const Parameter& parameter = parameters[arguments.size()];
    arguments.push_back(parameter.is_slot ? "…" : to_string(parameter.value(rank)));
  }
  return name + "(" + join(arguments) + ")";
}

bool ActionInfo::has_slots() const { return std::ranges::any_of(parameters, &Parameter::is_slot); }

std::vector<uint32_t> argument_ranks(const ActionInfo& action, StepId step) {
  return argument_ranks(action.parameters, (number_of(step) - action.steps.begin) / action.outcomes);
}

StepId step_with(const ActionInfo& action, std::span<const uint32_t> ranks) {
  uint32_t list = 0;
  for (size_t i = 0; i < ranks.size(); ++i) list = (list * action.parameters[i].size) + ranks[i];
  return StepId{action.steps.begin + (list * action.outcomes)};
}

std::string_view to_string(PropertyKind kind) {
  constexpr std::array names{"deadlock", "errors",    "invariant", "step",     "reachable", "ltl",     "ctl",
                             "final",    "initially", "scenario",  "disabled", "time",      "refines", "action"};
  return names[static_cast<size_t>(kind)];
}

void ModelSignature::add_action(ActionInfo action, bool is_start) {
  uint32_t lists = action.outcomes;
  for (const Parameter& parameter : action.parameters) lists *= parameter.size;
  action.steps = {steps.end, steps.end + lists};
  steps.end = action.steps.end;
  if (is_start) starts.end = steps.begin = steps.end;
  actions.push_back(std::move(action));
}

size_t ModelSignature::action_index(StepId step) const {
  const auto end_of = [](const ActionInfo& action) { return action.steps.end; };
  return static_cast<size_t>(std::ranges::upper_bound(actions, number_of(step), {}, end_of) - actions.begin());
}

std::string ModelSignature::show(StepId step) const {
  const ActionInfo& action = action_of(step);
  return show_call(action.name, action.parameters, (number_of(step) - action.steps.begin) / action.outcomes);
}

}  // namespace vervet
