// Patterns, as questions about the step that was taken or about the guards.
#include "frontend/vet/lower/lower.hpp"

namespace vervet::vet {

const Node* Lowering::took(int64_t action, const Span& span) {
  return build_.make(Op::Took, build_.types().boolean(), span, {}, action);
}

const Node* Lowering::for_each_match(const Pattern& pattern, const Node* body) {
  const Span& span = body->span;
  if (pattern.matches_all) return build_.when(took(-1, span), body);
  Nodes cases;
  for (const Pattern::Alternative& alternative : pattern.alternatives) {
    const auto action = static_cast<int64_t>(alternative.action);
    const Node* inner = body;
    for (size_t i = alternative.arguments.size(); i-- > 0;) {
      const auto [equals, binds] = alternative.arguments[i];
      const Variable* parameter = program_.actions[alternative.action].function->parameters[i];
      const Node* argument = build_.add({.op = Op::Argument,
                                         .type = parameter->type,
                                         .span = parameter->span,
                                         .number = action,
                                         .variable = parameter});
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
  Nodes cases;
  for (const Pattern::Alternative& alternative : term.pattern->alternatives) {
    Nodes wanted;
    for (const Pattern::Argument& argument : alternative.arguments)
      wanted.push_back(argument.equals != nullptr ? lower(*argument.equals) : nullptr);
    const Program::Action& action = program_.actions[alternative.action];
    cases.push_back(build_.enabled({.effect = action.function, .guard = lower(*action.guard)}, wanted, term.span));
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
