// The quantifiers of `for`, `forall`, `exists`, `ruleset` and the multiset operators.
#include <fmt/core.h>

#include "frontend/murphi/lowering.hpp"

namespace vervet::murphi {
namespace {

Quantifier counting(Context& context, const Syntax& syntax, bool must_be_constant) {
  const auto number = [&](const Syntax& part) {
    const Node* value = lower_integer(context, part);
    return must_be_constant ? constant(context, value) : value;
  };
  const Node* first = number(syntax[0]);
  const Node* last = number(syntax[1]);
  const Node* step = syntax[2] ? number(syntax[2]) : context.build.integer(1, syntax.span);
  if (step->is_literal() && step->number == 0) throw InputError(step->span, "the step of a loop cannot be 0");
  const bool has_constant_ends = first->is_literal() && last->is_literal();
  const Type* type = context.types().range(bounds_of(*first).hull(bounds_of(*last)));
  Quantifier quantifier{context.build.variable(syntax.name(), type, syntax.word), {first, last, step}};
  if (!has_constant_ends || !step->is_literal()) return quantifier;
  if (step->number > 0 ? first->number > last->number : first->number < last->number) {
    context.model().warnings.emplace_back(
        syntax.span, fmt::format("there are no values from {} to {} by {}", first->number, last->number, step->number),
        syntax[2] ? "" : "to count down, add 'by -1'");
  } else if (step->number == 1 && !type->is_unbounded()) {
    quantifier.bounds.clear();
  }
  return quantifier;
}

const Node* nest(Context& context, std::span<const Syntax> quantifiers, const std::function<const Node*()>& body) {
  if (quantifiers.empty()) return body();
  const Scopes::Inner scope(context.scopes);
  auto [variable, arguments] = declare_quantifier(context, quantifiers[0], false);
  const Op op = arguments.empty() ? Op::ForType : Op::ForRange;
  arguments.push_back(nest(context, quantifiers.subspan(1), body));
  return context.build.binding(op, variable, quantifiers[0].span, std::move(arguments));
}

}  // namespace

Quantifier declare_quantifier(Context& context, const Syntax& syntax, bool must_be_constant) {
  Quantifier quantifier;
  if (syntax.parts.size() > 1) {
    quantifier = counting(context, syntax, must_be_constant);
  } else {
    const Type* type = lower_type(context, syntax[0]);
    if (!type->is_scalar() || type->is_unbounded())
      throw InputError(syntax[0].span, "a quantifier cannot go through the values of " + describe(type));
    quantifier.variable = context.build.variable(syntax.name(), type, syntax.word);
  }
  context.scopes.declare(syntax.word, context.build.read(quantifier.variable, syntax.word));
  return quantifier;
}

const Node* lower_loops(Context& context, const Syntax& quantifiers, const std::function<const Node*()>& body) {
  return nest(context, quantifiers.parts, body);
}

const Node* lower_slot_loop(Context& context, const Syntax& syntax, const Node* multiset,
                            const std::function<const Node*(const Slot&, const Node*)>& body) {
  const Scopes::Inner scope(context.scopes);
  Nodes steps;
  const Slot slot = declare_slot(context, syntax[0].word, multiset, steps);
  const Node* matches =
      junction(context, Op::And, syntax.span, {occupied(context, slot), lower_condition(context, syntax[1])});
  steps.push_back(context.build.binding(Op::ForType, slot.position, syntax.span, {body(slot, matches)}));
  return context.build.block(std::move(steps));
}

const Node* quantify(Context& context, Op op, const Variables& variables, const Node* condition) {
  if (variables.empty()) return condition;
  const Node* search = context.build.statement(Op::Yield, condition->span, {condition});
  for (auto variable = variables.rbegin(); variable != variables.rend(); ++variable)
    search = context.build.binding(Op::ForType, *variable, (*variable)->span, {search});
  return context.build.test(op, condition->span, {search});
}

}  // namespace vervet::murphi
