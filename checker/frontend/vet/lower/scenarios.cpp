// A scenario is lowered as a process with one copy is. Each of its stops is a label, and one function joins the steps.
#include "frontend/vet/lower/lower.hpp"
#include "frontend/vet/lower/process.hpp"

namespace vervet::vet {

void lower_scenario(Lowering& lowering, const Program::Scenario& checked, const ir::Evaluator& evaluator) {
  ir::Builder& build = lowering.build();
  ir::Scenario scenario{.heading = checked.heading, .stops = checked.stops};
  ProcessCode code{.state = build.variable(checked.heading.name, nullptr, checked.body->span, Variable::Storage::State),
                   .body = lowering.lower(*checked.body),
                   .needs_finite_types = false};
  std::vector<std::string> names{"at"};
  const std::vector<std::string> labels(checked.stops.size() + 1);
  std::vector<const Type*> fields{build.types().optional(build.types().new_enum("stop", labels))};
  for (const Variable* variable : checked.variables) {
    code.variables.push_back(build.binding(Op::Let, variable, {}, {build.zero(variable->type, {})}));
    names.push_back(variable->name);
    fields.push_back(variable->type);
  }
  code.state->type = type_of_copies(build, code, std::move(names), std::move(fields));
  const LoweredProcess lowered = lower_process(build, code, evaluator);
  code.state->offset = words_for(build.model().state_bits) * 64;

  // The code after the label of an assertion begins with an Assert, which by now reads its locals from `progress`.
  for (const size_t assertion : checked.assertions) {
    const Node& again = (*lowered.steps[assertion + 1].body)[0];
    scenario.stops[assertion].condition = build.returning("assertion", again.args[0]);
  }
  Nodes steps;
  for (size_t label = 1; label < lowered.steps.size(); ++label) {
    if (scenario.stops[label - 1].condition == nullptr)
      steps.push_back(build.when(lowered.steps[label].guard, lowered.steps[label].body));
  }
  steps.push_back(lowered.steps[0].body);
  ir::Function* function = build.function(checked.heading.name, checked.body->span);
  define(*function, build.block(std::move(steps)));
  scenario.progress = code.state;
  scenario.code = function;
  build.model().scenarios.push_back(std::move(scenario));
}

}  // namespace vervet::vet
