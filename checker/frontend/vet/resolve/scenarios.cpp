#include "frontend/vet/resolve/scenarios.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/vet/resolve/annotations.hpp"
#include "frontend/vet/resolve/clocks.hpp"
#include "frontend/vet/resolve/processes.hpp"

namespace vervet::vet {
namespace {

/// The code begins at a label of its own, so a stop's label comes one later.
const Term* label_after(Context& context, size_t stops) {
  return context.add({.op = Op::Block, .number = static_cast<int64_t>(stops) + 1});
}

const Term* add_stop(Context& context, ir::Scenario::Stop stop) {
  context.may.scenario->stops.push_back(std::move(stop));
  return label_after(context, context.may.scenario->stops.size());
}

/// The position of a variable through which steps are handed an argument, or hand back a result. All steps share them.
size_t shared_variable(Context& context, const std::string& name, const Type* type) {
  std::vector<const Variable*>& variables = context.may.scenario->variables;
  const auto is_same = [&](const Variable* variable) { return variable->name == name && variable->type == type; };
  const auto position = static_cast<size_t>(std::ranges::find_if(variables, is_same) - variables.begin());
  if (position == variables.size())
    variables.push_back(context.build.variable(name, type, {}, Variable::Storage::Mutable));
  return position;
}

const Term* pass_argument(Context& context, ir::Scenario::Stop& stop, const Term* value) {
  const size_t position = shared_variable(context, fmt::format("argument {}", stop.arguments.size()), value->type);
  stop.arguments.emplace_back(position + 1);
  return context.statement(Op::Assign, value->span,
                           {context.read(context.may.scenario->variables[position], {}), value});
}

void resolve_wait(Context& context, const Syntax& argument, ir::Scenario::Stop& stop, Terms& code) {
  stop.waits = true;
  const Term* duration = resolve_integer(context, argument);
  context.program.time.durations.push_back(duration);
  code.push_back(pass_argument(context, stop, coerce(context, duration, context.types().range({0, INT64_MAX}))));
}

/// Where a value is wanted, a name that could also be one is not a step.
bool names_a_step(const Context& context, const Syntax& syntax, bool is_value) {
  const Names& names = context.names;
  if (names_a_label(syntax)) return !names.is_value(syntax.base().name()) && names.is_action(syntax.base().name());
  if (syntax.is(Expression::Name))
    return !is_value || (!names.is_value(syntax.name()) && names.is_action(syntax.name()));
  if (!syntax.is(Expression::Call)) return false;
  const bool is_function = names.find_global(syntax.name(), Symbol::Kind::Function) != nullptr;
  return is_value ? !is_function && names.is_action(syntax.name()) : !is_function || names.is_action(syntax.name());
}

/// Appends the code that asks for a step, and returns its result, if that is wanted.
const Term* resolve_step(Context& context, const Syntax& call, bool needs_result, Terms& code) {
  if (call.is(Expression::Name, "_")) throw InputError(call.span, "a scenario names each of its steps");
  const Symbol& action = action_of(context, call);
  const std::vector<const Variable*>& parameters = action.function->parameters;
  const Span name = names_a_label(call) ? call.base().span.through(call.word) : call.word;
  ir::Scenario::Stop stop{.span = call.span, .text = name.quote(), .actions = actions_named(call, action)};
  for (const Syntax& argument : expect_arguments(call, parameters.size())) {
    if (names_elapse(context, call)) {
      resolve_wait(context, argument, stop, code);
    } else if (argument.is(Expression::Name, "_")) {
      stop.arguments.emplace_back();
    } else {
      code.push_back(
          pass_argument(context, stop, resolve_as(context, argument, parameters[stop.arguments.size()]->type)));
    }
  }
  const Term* result = nullptr;
  if (needs_result) {
    if (action.function->result == nullptr) throw InputError(call.span, fmt::format("'{}' has no result", stop.text));
    const size_t position = shared_variable(context, "the result", action.function->result);
    stop.result = position + 1;
    result = context.read(context.may.scenario->variables[position], call.span);
  }
  code.push_back(add_stop(context, std::move(stop)));
  return result;
}

const Term* resolve_scenario_assertion(Context& context, const Syntax& syntax) {
  const Term* condition = resolve_condition(context, syntax.condition());
  context.may.scenario->assertions.push_back(context.may.scenario->stops.size());
  std::string text = fmt::format("{} is false", syntax.condition().span.quote());
  if (syntax.message().present()) text = fmt::format("{}: {}", syntax.message().text, text);
  // The code is never resumed there. It reads the condition again so that the locals which explain it are kept.
  const Terms failure{add_stop(context, {.span = syntax.span, .text = std::move(text)}),
                      context.statement(Op::Assert, syntax.span, {condition}), context.statement(Op::Return, {})};
  return context.statement(Op::If, syntax.span,
                           {condition, context.statement(Op::Block, {}), context.statement(Op::Block, {}, failure)});
}

}  // namespace

void resolve_scenario(Context& context, const Syntax& declaration) {
  Program::Scenario scenario{.heading = heading_of(context, declaration, PropertyKind::Scenario)};
  context.may = {.must_not_assign = "a scenario",
                 .enabled = true,
                 .function = context.build.function(scenario.heading.name, declaration.word),
                 .scenario = &scenario};
  const Term* body = with_requirement_marks(context, declaration, resolve_block(context, declaration.body()));
  context.may = {};
  scenario.body = context.statement(Op::Block, declaration.word, {label_after(context, 0), body});
  context.program.properties.push_back({.heading = scenario.heading});
  context.program.scenarios.push_back(std::move(scenario));
}

const Term* resolve_scenario_statement(Context& context, const Syntax& syntax) {
  if (syntax.is(Statement::Assert)) return resolve_scenario_assertion(context, syntax);
  const bool stores = syntax.is(Statement::Let) || syntax.is(Statement::Var) || syntax.is(Statement::Assign);
  const Syntax& call = syntax.value();
  const bool is_resolved = &call == context.may.step_taken;
  if ((!stores && !syntax.is(Statement::Call)) || is_resolved || !names_a_step(context, call, stores)) return nullptr;
  Terms code;
  const Term* result = resolve_step(context, call, stores, code);
  if (stores) {
    context.may.step_taken = &call;
    context.may.its_result = result;
    code.push_back(resolve_statement(context, syntax));
  }
  return context.statement(Op::Block, syntax.span, std::move(code));
}

}  // namespace vervet::vet
