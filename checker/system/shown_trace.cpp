#include "system/shown_trace.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace vervet {

std::string ShownStep::label() const {
  if (!op.empty()) return op;
  std::vector<std::string> values;
  values.reserve(arguments.size());
  for (const auto& argument : arguments) values.push_back(to_string(argument.second));
  return values.empty() ? action : action + "(" + join(values) + ")";
}

void ShownStep::for_each_value(const std::function<void(Value&)>& visit) {
  for (auto& argument : arguments) visit(argument.second);
  for (auto& choice : choices) visit(choice.second);
  if (state) visit(*state);
  if (result) visit(*result);
}

ShownStep show_step(const TransitionSystem& system, const Word* state, StepId step) {
  const ActionInfo& action = system.signature().action_of(step);
  ShownStep shown{.action = action.name, .where = action.where};
  auto members = action.has_slots() ? system.members(state, step) : std::nullopt;
  size_t slots = 0;
  for (const uint32_t rank : argument_ranks(action, step)) {
    const Parameter& parameter = action.parameters[shown.arguments.size()];
    shown.arguments.emplace_back(parameter.name, !parameter.is_slot ? parameter.value(rank)
                                                 : members          ? std::move((*members)[slots++])
                                                                    : Value::name("…"));
  }
  return shown;
}

ShownTrace show_trace(const System& system, const Trace& trace) {
  const auto step_at = [&system, &trace](size_t position) {
    const StepId step = trace.step(position);
    const Word* before = position > 0 ? trace.state(position - 1) : nullptr;
    ShownStep shown = show_step(system, before, step);
    if (before != nullptr) shown.choices = system.choices(before, step);
    if (!trace.has_state(position)) {
      shown.fault = trace.fault();
      return shown;
    }
    shown.state = system.show_state(trace.state(position));
    if (system.signature().action_of(step).has_result) shown.result = system.show_result(step, trace.result(position));
    return shown;
  };
  return {trace.length(), step_at, trace.loop(), trace.is_shortest_in_doubt()};
}

ShownTrace fold_waiting(ShownTrace trace, std::vector<size_t> positions) {
  if (trace.loop)
    trace.loop = static_cast<size_t>(std::ranges::lower_bound(positions, *trace.loop) - positions.begin());
  trace.length = positions.size() - 1;
  trace.step = [kept = std::move(positions), step_at = std::move(trace.step)](size_t position) {
    ShownStep step = step_at(kept[position]);
    const size_t waits = position > 0 ? kept[position] - kept[position - 1] : 1;
    if (waits > 1) step.arguments[0].second.number *= static_cast<int64_t>(waits);
    return step;
  };
  return trace;
}

ShownTrace show_folded(const System& system, const Trace& trace) {
  ShownTrace shown = show_trace(system, trace);
  return system.signature().elapse() == no_step ? shown : fold_waiting(std::move(shown), trace.shown_positions());
}

}  // namespace vervet
