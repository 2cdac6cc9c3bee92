// Patterns, which pick transitions. The pattern of a declaration may bind names; one in `taken` or `enabled` cannot.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "frontend/vet/resolve/clocks.hpp"
#include "frontend/vet/resolve/context.hpp"
#include "frontend/vet/resolve/processes.hpp"

namespace vervet::vet {
namespace {

/// A name that a pattern binds. It is declared where it first stands.
struct BoundName {
  Variable* variable = nullptr;
  const Symbol* symbol = nullptr;
};
using BoundNames = std::map<std::string_view, BoundName>;

/// Makes a variable for each name that the pattern binds, of a type that suits every alternative.
BoundNames find_bound_names(Context& context, const SyntaxList& alternatives) {
  BoundNames names;
  for (const Syntax& alternative : alternatives) {
    for (size_t i = 0; i < arguments_of(alternative).size(); ++i) {
      const Syntax& argument = arguments_of(alternative)[i];
      if (!binds_a_name(context, argument)) continue;
      const Type* type = action_of(context, alternative).function->parameters[i]->type;
      Variable*& variable = names[argument.name()].variable;
      if (variable == nullptr) variable = context.build.variable(std::string(argument.name()), type, argument.word);
      const Type* both = context.types().join(variable->type, type);
      if (both == nullptr) {
        throw InputError(argument.span, fmt::format("'{}' is {} here, and {} before", argument.name(), to_string(*type),
                                                    to_string(*variable->type)));
      }
      variable->type = both;
    }
  }
  return names;
}

void require_all_bound(Context& context, const Syntax& alternative, const BoundNames& names) {
  for (const auto& entry : names) {
    const auto binds_it = [&](const Syntax& part) { return part.name() == entry.first && binds_a_name(context, part); };
    if (std::ranges::any_of(arguments_of(alternative), binds_it)) continue;
    throw InputError(alternative.span, fmt::format("this alternative does not bind '{}'", entry.first),
                     "each must bind the same names");
  }
}

/// A pattern with a constant that the parameter cannot take would match nothing, and so check nothing.
void refuse_impossible_argument(Context& context, const Term* value, const Variable& parameter) {
  const Node& constant = context.lowered(value);
  if (!constant.is_literal()) return;
  const auto convert = [&] {
    context.build.evaluate(context.build.convert(&constant, parameter.type), context.evaluator);
  };
  const bool fits = convertible(*constant.type, *parameter.type) ? ErrorLog().attempt(convert)
                                                                 : !constant.type->is(Type::Kind::Optional);
  if (fits) return;
  throw InputError(value->span, "this pattern can never match",
                   fmt::format("give '{}' a value of its type, {}", parameter.name, to_string(*parameter.type)));
}

Pattern::Alternative resolve_alternative(Context& context, const Syntax& syntax, BoundNames& names) {
  const Names::Scope scope(context.names);
  const Symbol& action = action_of(context, syntax);
  Pattern::Alternative alternative{action.index};
  for (const Syntax& argument : arguments_of(syntax)) {
    const Variable& parameter = *action.function->parameters[alternative.arguments.size()];
    auto& [equals, binds] = alternative.arguments.emplace_back();
    if (names.contains(argument.name()) && binds_a_name(context, argument)) {
      BoundName& name = names[argument.name()];
      binds = name.variable;
      if (name.symbol == nullptr) {
        name.symbol = &context.names.declare_local(argument, binds);
      } else {
        context.names.enter(context.names.use(argument.word, *name.symbol));
      }
    } else if (!argument.without_parentheses().is(Expression::Name, "_")) {
      equals = resolve_value(context, argument, {parameter.type});
      if (context.lowered(equals).has_effects)
        throw InputError(equals->span, "this assigns state, so it cannot be used in a pattern");
      require_comparable(context, parameter.type, *equals, argument.span);
      refuse_impossible_argument(context, equals, parameter);
    }
  }
  return alternative;
}

/// With no alternatives, it matches every action.
Pattern resolve_alternatives(Context& context, const Span& span, const SyntaxList& alternatives, BoundNames names) {
  Pattern pattern{.span = span, .matches_all = alternatives.empty()};
  for (const Syntax& alternative : alternatives) {
    require_all_bound(context, alternative, names);
    if (alternative.is(Expression::Name, "_")) {
      pattern.matches_all = true;
    } else {
      const Pattern::Alternative first = resolve_alternative(context, alternative, names);
      if (first.action == context.program.time.elapse) context.program.time.pattern_with_elapse = alternative.span;
      const Range actions = actions_named(alternative, action_of(context, alternative));
      for (size_t action = actions.begin; action < actions.end; ++action)
        pattern.alternatives.push_back({action, first.arguments});
    }
  }
  if (pattern.matches_all) {
    // `_` does not match `elapse`, which may have been named beside it.
    const size_t written = context.program.count_written_actions();
    std::vector<Pattern::Alternative> all;
    for (size_t action = 0; action < written; ++action) {
      if (context.names.sees(context.program.actions[action].position)) all.push_back({action});
    }
    // In a copy, it matches only the actions that the copied file knows.
    pattern.matches_all = all.size() == written;
    std::ranges::copy_if(pattern.alternatives, std::back_inserter(all),
                         [&](const auto& named) { return named.action == written; });
    pattern.alternatives = std::move(all);
  }
  for (const auto& [text, name] : names) {
    context.names.enter(*name.symbol);
    pattern.bound_names.push_back(name.variable);
  }
  std::ranges::sort(pattern.bound_names, {}, [](const Variable* name) { return name->span.begin; });
  return pattern;
}

/// The transitions that `alternatives` do not match.
Pattern resolve_complement(Context& context, const Span& span, const SyntaxList& alternatives) {
  const Pattern excluded = resolve_alternatives(context, span, alternatives, {});
  Pattern rest = resolve_alternatives(context, span, {}, {});
  rest.matches_all = false;
  const auto is_any = [](const Pattern::Argument& argument) { return argument.equals == nullptr; };
  for (const Pattern::Alternative& other : excluded.alternatives) {
    const auto own = std::ranges::find(rest.alternatives, other.action, &Pattern::Alternative::action);
    if (own == rest.alternatives.end()) continue;
    if (std::ranges::all_of(other.arguments, is_any)) {
      rest.alternatives.erase(own);
    } else {
      own->excepted.push_back(other.arguments);
    }
  }
  if (rest.alternatives.empty()) throw InputError(span, "this pattern can never match", "it leaves out every action");
  return rest;
}

void refuse_new_names(const Context& context, const SyntaxList& alternatives) {
  for (const Syntax& alternative : alternatives) {
    for (const Syntax& argument : alternative.children) {
      if (argument.role != Syntax::Role::Item || !binds_a_name(context, argument)) continue;
      throw InputError(argument.span, "a pattern with 'not' binds no names", "write _ for any value");
    }
  }
}

void add_alternatives(const Syntax& syntax, SyntaxList& alternatives) {
  if (syntax.is(Expression::Binary, "or")) {
    for (const Syntax& operand : syntax.items()) add_alternatives(operand, alternatives);
  } else {
    alternatives.emplace_back(syntax);
  }
}

}  // namespace

const Symbol& action_of(Context& context, const Syntax& alternative) {
  const Syntax& name = names_a_label(alternative) ? alternative.base() : alternative;
  if (!name.is(Expression::Name) && !name.is(Expression::Call))
    throw InputError(alternative.span, "expected an action's name, or _");
  const Symbol& action =
      names_elapse(context, alternative) ? elapse_action(context, name.word) : context.names.action(name.word);
  if (alternative.is(Expression::Call) || alternative.is(Expression::Method))
    expect_arguments(alternative, action.function->parameters.size());
  return action;
}

std::span<const Syntax> arguments_of(const Syntax& alternative) {
  return std::span(alternative.children).subspan(alternative.base().present() ? 1 : 0);
}

Pattern resolve_pattern(Context& context, const Syntax& declaration) {
  refuse_ambiguous_names(context, declaration);
  const SyntaxList alternatives = declaration.pattern().items();
  if (declaration.pattern().modifier().present()) {
    refuse_new_names(context, alternatives);
    return resolve_complement(context, declaration.pattern().span, alternatives);
  }
  return resolve_alternatives(context, declaration.pattern().span, alternatives,
                              find_bound_names(context, alternatives));
}

Pattern resolve_constant_pattern(Context& context, const Syntax& declaration) {
  Pattern pattern = resolve_pattern(context, declaration);
  for (Pattern::Alternative& alternative : pattern.alternatives) {
    const ir::Function& action = *context.program.actions[alternative.action].function;
    const auto evaluate_all = [&](std::vector<Pattern::Argument>& arguments) {
      for (size_t i = 0; i < arguments.size(); ++i) {
        const Term*& equals = arguments[i].equals;
        if (equals == nullptr || std::ranges::count(pattern.bound_names, equals->variable) > 0) continue;
        equals = context.literal(context.evaluate(equals));
        refuse_impossible_argument(context, equals, *action.parameters[i]);
      }
    };
    evaluate_all(alternative.arguments);
    std::ranges::for_each(alternative.excepted, evaluate_all);
  }
  return pattern;
}

const Term* resolve_taken_or_enabled(Context& context, const Syntax& call) {
  const bool is_taken = call.name() == "taken";
  if (!(is_taken ? context.may.taken : context.may.enabled)) {
    throw InputError(call.word, is_taken ? "'taken' is only for an ltl property" : "'enabled' is only for a property");
  }
  SyntaxList alternatives;
  add_alternatives(expect_arguments(call, 1)[0], alternatives);
  // As an expression, `not a or b` is read as `(not a) or b`. As a pattern, the `not` covers all of it.
  const Syntax& first = alternatives[0];
  const bool is_negated = first.is(Expression::Unary, "not") && first.span.begin == call.items()[0].get().span.begin;
  if (is_negated) {
    alternatives.erase(alternatives.begin());
    add_alternatives(first.value(), alternatives);
  }
  Pattern pattern = is_negated ? resolve_complement(context, call.span, alternatives)
                               : resolve_alternatives(context, call.span, alternatives, {});
  return context.add({.kind = is_taken ? Term::Kind::Taken : Term::Kind::Enabled,
                      .type = context.types().boolean(),
                      .span = call.span,
                      .pattern = &context.program.patterns.emplace_back(std::move(pattern))});
}

}  // namespace vervet::vet
