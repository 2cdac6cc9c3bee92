// Puts the model together from the declarations of a program.
#include <algorithm>
#include <set>

#include "frontend/vet/lower/lower.hpp"
#include "frontend/vet/lower/time.hpp"
#include "ir/choices.hpp"
#include "ir/refinement.hpp"
#include "ir/vacuity.hpp"

namespace vervet::vet {
namespace {

std::vector<size_t> actions_of(const Pattern& pattern) {
  std::set<size_t> all;
  for (const Pattern::Alternative& alternative : pattern.alternatives) all.insert(alternative.action);
  return {all.begin(), all.end()};
}

/// The initialisers, and then `init`.
void lower_start(Lowering& lowering, const Program& program) {
  ir::Builder& build = lowering.build();
  Nodes steps;
  for (const Term* initialiser : program.initialisers) steps.push_back(lowering.lower(*initialiser));
  if (program.init) {
    const Node* guard = lowering.lower(*program.init->guard);
    steps.push_back(build.when(build.test(Op::Not, guard->span, {guard}), build.statement(Op::Discard, guard->span)));
    steps.push_back(lowering.lower(*program.init->body));
  }
  ir::Function* start =
      program.init ? program.init->function : build.function("", {&build.model().sources.front(), 0, 0});
  start->name = "start";
  define(*start, build.statement(Op::Block, start->span, std::move(steps)));
  build.model().starts.push_back({.effect = start, .guard = build.boolean(true)});
}

void lower_after(Lowering& lowering, const Program::After& after) {
  ir::Builder& build = lowering.build();
  // It runs once, however many alternatives match.
  const Nodes once{lowering.lower(*after.body), build.statement(Op::Return, after.span)};
  define(*after.function, lowering.for_each_match(after.pattern, build.statement(Op::Block, after.span, once)));
  for (const size_t action : actions_of(after.pattern)) build.model().actions[action].hooks.push_back(after.function);
}

ir::Property lower_property(Lowering& lowering, const Program::Property& checked) {
  ir::Builder& build = lowering.build();
  ir::Property property{.heading = checked.heading, .parameters = checked.parameters};
  if (checked.heading.kind == PropertyKind::Scenario) return property;
  if (checked.heading.kind == PropertyKind::Ltl || checked.heading.kind == PropertyKind::Ctl) {
    property.formula = lower_formula(lowering, checked);
    return property;
  }
  const Node* condition = lowering.lower(*checked.condition);
  if (checked.pattern == nullptr) {
    property.formula = build.atom(condition, property.parameters, PredicateInfo::Scope::State);
    return property;
  }
  const Pattern& pattern = *checked.pattern;
  const Node* matches = lowering.for_each_match(pattern, build.statement(Op::Yield, condition->span, {condition}));
  const Node* on_each_match = build.add({.op = Op::All,
                                         .type = condition->type,
                                         .span = condition->span,
                                         .args = {matches},
                                         .text = pattern.span.file != nullptr ? pattern.span.quote() : "any step"});
  property.formula = build.atom(on_each_match, property.parameters, PredicateInfo::Scope::Transition);
  property.actions = actions_of(pattern);
  return property;
}

void lower_refinement(Lowering& lowering, const Program::Refinement& checked) {
  ir::Refinement refinement{checked.heading.name, checked.path, checked.abstract};
  for (const Variable* variable : checked.abstract->state) {
    if (variable->history) continue;
    const Node* value = lowering.lower(*checked.mapping[refinement.mapping.size()]);
    refinement.mapping.push_back(lowering.build().returning(variable->name, value));
  }
  add_refinement(lowering.build().model(), std::move(refinement), checked.heading, checked.prefix);
}

}  // namespace

void lower_program(const Program& program, ir::Model& model, const ir::Evaluator& evaluator,
                   bool may_intern_arguments) {
  Lowering lowering(program, model);
  ErrorLog errors;
  lower_start(lowering, program);
  for (const Program::Action& action : program.actions) {
    define(*action.function, lowering.lower(*action.body));
    const ir::Action written{action.description, action.function, lowering.lower(*action.guard)};
    model.actions.push_back(with_choices(lowering.build(), lowering.with_domains(written)));
    model.actions.back().traits = action.traits;
  }
  if (program.time.elapse) lower_elapse(lowering, program);
  for (const Program::After& after : program.after_blocks) lower_after(lowering, after);
  mark_history(program, model, errors);
  if (program.time.scale.is_known) advance_clocks(lowering.build(), program);
  lower_assumptions(lowering, program);
  for (const Program::Fairness& line : program.fairness)
    errors.attempt([&] { model.fairness.push_back(lower_fairness(lowering, line)); });
  if (program.time.elapse) model.properties.push_back(time_property(lowering.build(), program));
  for (const Program::Property& property : program.properties)
    errors.attempt([&] { model.properties.push_back(lower_property(lowering, property)); });
  for (const Pattern& pattern : program.expected_disabled) {
    for (ir::Fairness::Alternative& alternative : constant_alternatives(pattern))
      model.expected_disabled.push_back(std::move(alternative));
  }
  for (const Pattern& pattern : program.hidden)
    std::ranges::move(constant_alternatives(pattern), std::back_inserter(model.hidden));
  for (const Term* part : program.view)
    model.view.push_back(lowering.build().returning(part->span.quote(), lowering.lower(*part)));

  check_definite_assignment(program, *model.starts[0].effect, errors);
  errors.throw_if_failed();
  lay_out(model, may_intern_arguments);
  for (const Program::Scenario& scenario : program.scenarios) lower_scenario(lowering, scenario, evaluator);
  add_vacuity_checks(model, program.first_expect_disabled, evaluator);
  for (const Program::Refinement& refinement : program.refinements) lower_refinement(lowering, refinement);
}

}  // namespace vervet::vet
