// Patterns, which pick transitions.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "frontend/vet/lowering.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

using Kind = Syntax::Kind;
using Bindings = std::map<std::string_view, Variable*>;

const std::vector<const Variable*>& parameters_of(Context& context, size_t action) {
  return context.model().actions[action].effect->parameters;
}

size_t find_action(Context& context, const Syntax& syntax) {
  if (!syntax.is(Kind::Name) && !syntax.is(Kind::Call))
    throw InputError(syntax.span, "expected an action's name, or _");
  const auto found = context.actions.find(syntax.name());
  if (found == context.actions.end()) {
    std::vector<std::string> known;
    for (const auto& entry : context.actions) known.emplace_back(entry.first);
    const std::string guess = suggest(syntax.name(), known);
    throw InputError(syntax.word, fmt::format("unknown action '{}'", syntax.name()),
                     guess.empty() ? "an action must be declared before its use" : guess);
  }
  if (found->second == SIZE_MAX) throw InputError(std::vector<Diagnostic>{});
  if (syntax.is(Kind::Call)) expect_arguments(syntax, parameters_of(context, found->second).size());
  return found->second;
}

bool is_new_name(Context& context, const Syntax& argument) {
  return argument.is(Kind::Name) && argument.name() != "_" && !context.names.is_value(argument.name()) &&
         std::isupper(static_cast<unsigned char>(argument.name()[0])) == 0;
}

/// A variable for each name that the pattern binds, of a type that suits every alternative.
Bindings find_bindings(Context& context, const Syntax& pattern) {
  Bindings bindings;
  for (const Syntax& alternative : pattern.children) {
    for (size_t i = 0; i < alternative.children.size(); ++i) {
      const Syntax& argument = alternative[i];
      if (!is_new_name(context, argument)) continue;
      const Type* type = parameters_of(context, find_action(context, alternative))[i]->type;
      Variable*& variable = bindings[argument.name()];
      if (variable == nullptr) variable = context.build.variable(std::string(argument.name()), type, argument.span);
      const Type* both = context.types().join(variable->type, type);
      if (both == nullptr) {
        throw InputError(argument.span, fmt::format("'{}' is {} here, and {} before", argument.name(), to_string(*type),
                                                    to_string(*variable->type)));
      }
      variable->type = both;
    }
  }
  return bindings;
}

Pattern::Alternative lower_alternative(Context& context, const Syntax& syntax, const Bindings& bindings) {
  const Names::Scope scope(context.names);
  Pattern::Alternative alternative{find_action(context, syntax)};
  for (const Syntax& argument : syntax.children) {
    const Variable* parameter = parameters_of(context, alternative.action)[alternative.arguments.size()];
    auto& [value, bound] = alternative.arguments.emplace_back();
    if (is_new_name(context, argument) && bindings.contains(argument.name())) {
      bound = bindings.at(argument.name());
      context.names.declare_local(argument.span, bound);
    } else if (!argument.is(Kind::Name, "_")) {
      value = lower(context, argument, {parameter->type});
      if (value->has_effects) throw InputError(value->span, "this assigns state, so it cannot be used in a pattern");
      require_equality(context, Op::Equal, argument.span, context.build.read(parameter, argument.span), value);
    }
  }
  return alternative;
}

void flatten_alternatives(const Syntax& syntax, Syntax& group) {
  if (!syntax.is(Kind::Binary, "or")) {
    group.children.push_back(syntax);
    return;
  }
  for (const Syntax& operand : syntax.children) flatten_alternatives(operand, group);
}

}  // namespace

Pattern lower_pattern(Context& context, const Syntax& syntax, bool may_bind) {
  const Bindings bindings = may_bind ? find_bindings(context, syntax) : Bindings{};
  Pattern pattern{.matches_all = !syntax.present()};
  for (const Syntax& alternative : syntax.children) {
    for (const auto& [name, variable] : bindings) {
      if (std::ranges::count(alternative.children, name, [](const Syntax& part) { return part.span.text(); }) > 0)
        continue;
      throw InputError(alternative.span, fmt::format("this alternative does not bind '{}'", name),
                       "each must bind the same names");
    }
    if (alternative.is(Kind::Name, "_")) {
      pattern.matches_all = true;
    } else {
      pattern.alternatives.push_back(lower_alternative(context, alternative, bindings));
    }
  }
  for (const auto& entry : bindings) context.names.declare_local(entry.second->span, entry.second);
  if (pattern.matches_all) {
    pattern.alternatives.clear();
    for (size_t action = 0; action < context.model().actions.size(); ++action) pattern.alternatives.push_back({action});
  }
  return pattern;
}

const Node* Pattern::for_each_match(Context& context, const Node* body) const {
  ir::Builder& build = context.build;
  const Span& span = body->span;
  if (matches_all) return build.when(build.make(Op::Took, context.types().boolean(), span, {}, -1), body);
  Nodes cases;
  for (const Alternative& alternative : alternatives) {
    const auto action = static_cast<int64_t>(alternative.action);
    const Node* inner = body;
    for (size_t i = alternative.arguments.size(); i-- > 0;) {
      const auto [value, bound] = alternative.arguments[i];
      const Variable* parameter = parameters_of(context, alternative.action)[i];
      const Node* argument = build.add({.op = Op::Argument,
                                        .type = parameter->type,
                                        .span = parameter->span,
                                        .number = action,
                                        .variable = parameter});
      if (bound != nullptr) {
        inner = build.statement(Op::Block, span,
                                {build.binding(Op::Let, bound, span, {build.convert(argument, bound->type)}), inner});
      } else if (value != nullptr) {
        inner = build.when(
            build.equality(Op::Equal, span, argument, build.make(Op::Old, value->type, value->span, {value})), inner);
      }
    }
    cases.push_back(build.when(build.make(Op::Took, context.types().boolean(), span, {}, action), inner));
  }
  return build.statement(Op::Block, span, std::move(cases));
}

std::vector<size_t> Pattern::actions() const {
  std::set<size_t> all;
  for (const Alternative& alternative : alternatives) all.insert(alternative.action);
  return {all.begin(), all.end()};
}

const Node* lower_taken_or_enabled(Context& context, const Syntax& call) {
  const bool is_taken = call.name() == "taken";
  if (!(is_taken ? context.may.taken : context.may.enabled)) {
    throw InputError(call.word, is_taken ? "'taken' is only for an ltl property" : "'enabled' is only for a property");
  }
  expect_arguments(call, 1);
  Syntax group{.kind = Kind::Group};
  flatten_alternatives(call[0], group);
  const Pattern pattern = lower_pattern(context, group, false);
  ir::Builder& build = context.build;
  if (is_taken) {
    return build.test(Op::Any, call.span,
                      {pattern.for_each_match(context, build.statement(Op::Yield, call.span, {build.boolean(true)}))});
  }
  Nodes cases;
  for (const Pattern::Alternative& alternative : pattern.alternatives) {
    Nodes wanted;
    for (const auto& argument : alternative.arguments) wanted.push_back(argument.first);
    cases.push_back(build.enabled(context.model().actions[alternative.action], wanted, call.span));
  }
  return build.test(Op::Or, call.span, std::move(cases));
}

ir::Fairness lower_fairness(Context& context, const Syntax& syntax) {
  const Names::Scope scope(context.names);
  ir::Fairness fairness{.strong = syntax.marked};
  std::vector<const Variable*> names;
  for (const Pattern::Alternative& alternative : lower_pattern(context, syntax[0], true).alternatives) {
    fairness.alternatives.push_back({alternative.action});
    for (auto [value, bound] : alternative.arguments) {
      ir::Fairness::Argument& argument = fairness.alternatives.back().arguments.emplace_back();
      if (value != nullptr && value->op == Op::Read && std::ranges::count(names, value->variable) > 0)
        bound = value->variable;
      if (bound != nullptr) {
        argument.bound_name = static_cast<size_t>(std::ranges::find(names, bound) - names.begin());
        if (argument.bound_name == names.size()) names.push_back(bound);
      } else if (value != nullptr) {
        argument.constant = context.build.evaluate(value, context.evaluator);
      }
    }
  }
  if (count_argument_lists(names) > ir::limits::separate_instances) {
    throw InputError(syntax.span, fmt::format("this makes more promises than the limit of {}",
                                              with_commas(ir::limits::separate_instances)));
  }
  return fairness;
}

}  // namespace vervet::vet
