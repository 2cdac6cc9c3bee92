#include "system/signature.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/text.hpp"
#include "system/argument_table.hpp"

namespace vervet {

std::vector<uint32_t> argument_ranks(std::span<const Parameter> parameters, uint32_t list) {
  std::vector<uint32_t> ranks(parameters.size());
  for (size_t i = parameters.size(); i-- > 0; list /= parameters[i].size) ranks[i] = list % parameters[i].size;
  return ranks;
}

namespace {

std::string show_ranks(const std::string& name, std::span<const Parameter> parameters,
                       std::span<const uint32_t> ranks) {
  if (parameters.empty()) return name;
  std::vector<std::string> arguments;
  for (const uint32_t rank : ranks) {
    const Parameter& parameter = parameters[arguments.size()];
    arguments.push_back(parameter.is_slot ? "…" : to_string(parameter.value(rank)));
  }
  return name + "(" + join(arguments) + ")";
}

}  // namespace

std::string show_call(const std::string& name, std::span<const Parameter> parameters, uint32_t list) {
  return show_ranks(name, parameters, argument_ranks(parameters, list));
}

Range ActionInfo::known_steps() const {
  return interned ? Range{steps.begin, steps.begin + (interned->size() * outcomes)} : steps;
}

bool ActionInfo::has_slots() const { return std::ranges::any_of(parameters, &Parameter::is_slot); }

std::vector<uint32_t> argument_ranks(const ActionInfo& action, StepId step) {
  const uint32_t list = (number_of(step) - action.steps.begin) / action.outcomes;
  return action.interned ? action.interned->ranks(list) : argument_ranks(action.parameters, list);
}

StepId step_with(const ActionInfo& action, std::span<const uint32_t> ranks) {
  if (action.interned) return StepId{action.steps.begin + (action.interned->intern(ranks) * action.outcomes)};
  uint32_t list = 0;
  for (size_t i = 0; i < ranks.size(); ++i) list = (list * action.parameters[i].size) + ranks[i];
  return StepId{action.steps.begin + (list * action.outcomes)};
}

StepId proposed_step(const ActionInfo& action, std::span<const uint32_t> ranks) {
  if (!action.interned) return step_with(action, ranks);
  return StepId{action.steps.begin + (action.interned->propose(ranks) * action.outcomes)};
}

std::string_view to_string(PropertyKind kind) {
  constexpr std::array names{"deadlock", "errors",    "invariant", "step",     "reachable", "ltl",     "ctl",
                             "final",    "initially", "scenario",  "disabled", "time",      "refines", "action"};
  return names[static_cast<size_t>(kind)];
}

void ModelSignature::add_action(ActionInfo action, bool is_start) {
  uint32_t lists = action.outcomes;
  for (const Parameter& parameter : action.parameters) lists *= parameter.size;
  if (action.interned) lists = action.outcomes * action.interned->capacity();
  action.steps = {steps.end, steps.end + lists};
  steps.end = action.steps.end;
  if (is_start) starts.end = steps.begin = steps.end;
  actions.push_back(std::move(action));
}

const ActionInfo* ModelSignature::interned_action() const {
  const auto found = std::ranges::find_if(actions, [](const ActionInfo& action) { return action.interned != nullptr; });
  return found != actions.end() ? &*found : nullptr;
}

size_t ModelSignature::action_index(StepId step) const {
  const auto end_of = [](const ActionInfo& action) { return action.steps.end; };
  return static_cast<size_t>(std::ranges::upper_bound(actions, number_of(step), {}, end_of) - actions.begin());
}

std::string ModelSignature::show(StepId step) const {
  const ActionInfo& action = action_of(step);
  return show_ranks(action.name, action.parameters, argument_ranks(action, step));
}

void merge_ranges(std::vector<Range>& ranges) {
  std::ranges::sort(ranges, {}, &Range::begin);
  for (const Range next : std::exchange(ranges, {})) {
    if (ranges.empty() || ranges.back().end < next.begin) ranges.push_back(next);
    ranges.back().end = std::max(ranges.back().end, next.end);
  }
}

}  // namespace vervet
