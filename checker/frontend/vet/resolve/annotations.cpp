#include "frontend/vet/resolve/annotations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace vervet::vet {
namespace {

constexpr int64_t largest_weight = 1'000'000;

[[noreturn]] void refuse_annotation(const Syntax& annotation) {
  if (annotation.name() == "weight") throw InputError(annotation.span, "'@weight' is only for an action");
  if (annotation.name() == "requirement")
    throw InputError(annotation.span, "'@requirement' is only for an action, a property, a scenario or a statement");
  const std::string guess = suggest(annotation.name(), std::vector<std::string>{"requirement", "weight"});
  throw InputError(annotation.word, fmt::format("unknown annotation '@{}'", annotation.name()),
                   guess.empty() ? "there are @requirement and @weight" : guess);
}

const std::string& requirement_name(const Syntax& annotation) {
  const Syntax& name = expect_arguments(annotation, 1)[0].get();
  if (name.is(Expression::String) && !name.text.empty()) return name.text;
  throw InputError(name.span, "expected the name of a requirement", "write @requirement(\"R-1\")");
}

/// All the places that name one requirement mark the same goal.
const Term* requirement_mark(Context& context, const Syntax& annotation) {
  const std::string& name = requirement_name(annotation);
  std::vector<CoverageGoal>& goals = context.build.model().goals;
  const auto is_it = [&](const CoverageGoal& goal) { return goal.kind == GoalKind::Requirement && goal.name == name; };
  const int64_t index = std::ranges::find_if(goals, is_it) - goals.begin();
  if (index == std::ssize(goals)) {
    goals.push_back({GoalKind::Requirement, name, name, false,
                     [](const std::vector<bool>&) { return "no step runs what it stands before"; }});
  }
  return context.add({.op = Op::Mark,
                      .span = annotation.span,
                      .operands = {context.literal(context.build.boolean(true))},
                      .number = index});
}

uint32_t resolve_weight(Context& context, const Syntax& annotation) {
  context.may = {.must_not_assign = "a weight"};
  const Syntax& argument = expect_arguments(annotation, 1)[0].get();
  const int64_t weight = context.evaluate(resolve_integer(context, argument))->number;
  if (weight >= 1 && weight <= largest_weight) return static_cast<uint32_t>(weight);
  throw InputError(argument.span, fmt::format("this weight is {}, and must be from 1 to the limit of {}", weight,
                                              with_commas(largest_weight)));
}

}  // namespace

std::vector<std::string> requirements_of(const Syntax& declaration) {
  std::vector<std::string> names;
  for (const Syntax& annotation : declaration.annotations()) {
    if (annotation.name() == "requirement" && std::ranges::count(names, requirement_name(annotation)) == 0)
      names.push_back(requirement_name(annotation));
  }
  return names;
}

const Term* with_requirement_marks(Context& context, const Syntax& declaration, const Term* body) {
  Terms statements;
  for (const Syntax& annotation : declaration.annotations()) {
    if (annotation.name() == "requirement") statements.push_back(requirement_mark(context, annotation));
  }
  if (statements.empty()) return body;
  statements.push_back(body);
  return context.statement(Op::Block, body->span, std::move(statements));
}

void resolve_annotations(Context& context, const Syntax& declaration) {
  const bool is_action = declaration.is(Declaration::Action);
  const bool takes_requirements = is_action || declaration.is(Declaration::Property) ||
                                  declaration.is(Declaration::Scenario) || declaration.is(Declaration::Refines);
  bool has_weight = false;
  for (const Syntax& annotation : declaration.annotations()) {
    if (annotation.name() == "weight" && is_action) {
      if (has_weight) throw InputError(annotation.span, "this action has a weight already");
      has_weight = true;
      context.program.actions.back().traits.weight = resolve_weight(context, annotation);
    } else if (annotation.name() != "requirement" || !takes_requirements) {
      refuse_annotation(annotation);
    }
  }
  if (!is_action) return;
  Program::Action& action = context.program.actions.back();

  action.traits.is_spontaneous = declaration.modifier("spontaneous").present();
  action.body = with_requirement_marks(context, declaration, action.body);
}

const Term* resolve_statement_annotation(Context& context, const Syntax& syntax) {
  if (syntax.name() != "requirement") refuse_annotation(syntax);
  return requirement_mark(context, syntax);
}

}  // namespace vervet::vet
