#include "system/shown_trace.hpp"

#include "support/text.hpp"

namespace vervet {

std::string ShownStep::label() const {
  if (!op.empty()) return op;
  std::vector<std::string> values;
  values.reserve(arguments.size());
  for (const auto& argument : arguments) values.push_back(to_string(argument.second));
  return values.empty() ? action : action + "(" + join(values) + ")";
}

ShownStep show_step(const ModelSignature& signature, StepId step) {
  const ActionInfo& action = signature.action_of(step);
  ShownStep shown{.action = action.name, .where = action.where};
  for (const uint32_t rank : argument_ranks(action.parameters, number_of(step) - action.steps.begin)) {
    const Parameter& parameter = action.parameters[shown.arguments.size()];
    shown.arguments.emplace_back(parameter.name, parameter.value(rank));
  }
  return shown;
}

ShownTrace show_trace(const System& system, const Trace& trace) {
  const auto step_at = [&system, &trace](size_t position) {
    const StepId step = trace.step(position);
    ShownStep shown = show_step(system.signature(), step);
    if (!trace.has_state(position)) {
      shown.fault = trace.fault();
      return shown;
    }
    shown.state = system.show_state(trace.state(position));
    if (system.signature().action_of(step).has_result) shown.result = system.show_result(step, trace.result(position));
    return shown;
  };
  return {trace.length(), step_at, trace.loop()};
}

}  // namespace vervet
