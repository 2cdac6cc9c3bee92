// Patterns, as questions about the step that was taken or about the guards.
#include "frontend/vet/lower/lower.hpp"
#include "ir/choices.hpp"

namespace vervet::vet {

/// While the second pass runs, the model has no actions yet, and only the type of a question about one matters.
ir::Action Lowering::action_at(size_t number) {
  if (number < build_.model().actions.size()) return build_.model().actions[number];
  return {.effect = program_.actions[number].function, .guard = lower(*program_.actions[number].guard)};
}

const Node* Lowering::took(int64_t action, const Span& span) {
  return build_.make(Op::Took, build_.types().boolean(), span, {}, action);
}

const Node* Lowering::for_each_match(const Pattern& pattern, const Node* body) {
  const Span& span = body->span;
  if (pattern.matches_all && !program_.time.scale.is_known) return build_.when(took(-1, span), body);
  Nodes cases;
  for (const Pattern::Alternative& alternative : pattern.alternatives) {
    const auto action = static_cast<int64_t>(alternative.action);
    const Node* inner = body;
    for (const std::vector<Pattern::Argument>& arguments : alternative.excepted) {
      const Node* yes = build_.statement(Op::Yield, span, {build_.boolean(true)});
      const Node* matches = for_each_match({.alternatives = {{alternative.action, arguments}}}, yes);
      inner = build_.when(build_.test(Op::Not, span, {build_.test(Op::Any, span, {matches})}), inner);
    }
    for (size_t i = alternative.arguments.size(); i-- > 0;) {
      const auto [equals, binds] = alternative.arguments[i];
      const Node* argument = argument_of(build_, action_at(alternative.action), alternative.action, i);
      if (binds != nullptr) {
        const Node* let = build_.binding(Op::Let, binds, span, {build_.convert(argument, binds->type)});
        inner = build_.statement(Op::Block, span, {let, inner});
      } else if (equals != nullptr) {
        const Node* before_the_step = build_.make(Op::Old, equals->type, equals->span, {lower(*equals)});
        inner = build_.when(build_.equality(Op::Equal, span, argument, before_the_step), inner);
      }
    }
    cases.push_back(build_.when(took(action, span), inner));
  }
  return build_.statement(Op::Block, span, std::move(cases));
}

const Node* Lowering::enabled(const Term& term) {
  const auto values_of = [&](const std::vector<Pattern::Argument>& arguments) {
    Nodes values;
    for (const Pattern::Argument& argument : arguments)
      values.push_back(argument.equals != nullptr ? lower(*argument.equals) : nullptr);
    return values;
  };
  Nodes cases;
  for (const Pattern::Alternative& alternative : term.pattern->alternatives) {
    std::vector<Nodes> excepted;
    for (const std::vector<Pattern::Argument>& arguments : alternative.excepted)
      excepted.push_back(values_of(arguments));
    cases.push_back(
        is_enabled(build_, action_at(alternative.action), values_of(alternative.arguments), excepted, term.span));
  }
  return build_.test(Op::Or, term.span, std::move(cases));
}

/// Each action stores its result in its own type, so the step decides how to read it.
const Node* Lowering::step_result(const Term& term) {
  const auto type_of = [&](size_t action) { return program_.actions[action].function->result; };
  const auto read_as = [&](const Type* type) {
    return build_.convert(build_.make(Op::Result, type, term.span), term.type);
  };
  const Type* first_type = type_of(term.pattern->alternatives[0].action);
  const Node* result = read_as(first_type);
  for (const Pattern::Alternative& alternative : term.pattern->alternatives) {
    const Type* type = type_of(alternative.action);
    if (type == first_type) continue;
    const Node* is_this_one = took(static_cast<int64_t>(alternative.action), term.span);
    result = build_.make(Op::Choose, term.type, term.span, {is_this_one, read_as(type), result});
  }
  return result;
}

}  // namespace vervet::vet
