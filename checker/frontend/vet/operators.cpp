// Binary operators, whose meaning depends on the types of their operands.
#include <fmt/core.h>

#include "frontend/vet/lowering.hpp"

namespace vervet::vet {
namespace {

const Node* required(Context& context, const Node* value) { return coerce(context, value, value->type->required()); }

const Node* as_list(Context& context, const Node* value) {
  if (!value->type->is(Type::Kind::Array)) return value;
  return coerce(context, value, context.types().list(value->type->length, value->type->element));
}

const Node* concatenate(Context& context, const Span& span, const Node* left, const Node* right) {
  ir::Types& types = context.types();
  Nodes lists{as_list(context, left), as_list(context, right)};
  const Type* element =
      lists[1]->type->is(Type::Kind::List) ? types.join(left->type->element, right->type->element) : nullptr;
  if (element == nullptr) fail_type(*right, to_string(*lists[0]->type));
  for (const Node*& list : lists) list = coerce(context, list, types.list(list->type->length, element));
  const Type* type = types.list(left->type->length + right->type->length, element);
  return context.build.make(Op::Concatenate, ir::Builder::checked(type, span), span, std::move(lists));
}

Nodes lower_sides(Context& context, const Syntax& syntax, Expected expected = {}) {
  const std::string_view sign = syntax.name();
  const size_t literal = syntax[1].is(Syntax::Kind::Braces) ? 1 : 0;
  const bool only_matches = syntax[literal].is(Syntax::Kind::Braces) &&
                            syntax[1 - literal].kind < Syntax::Kind::Brackets && sign != "|" &&
                            (sign != "-" || literal == 1);
  if (!only_matches) return lower_alike(context, {&syntax[0], &syntax[1]}, expected);
  Nodes sides(2);
  sides[1 - literal] = lower(context, syntax[1 - literal], expected);
  sides[literal] = lower(context, syntax[literal], {.type = sides[1 - literal]->type, .only_matched = true});
  return sides;
}

const Node* lower_ordering(Context& context, const Syntax& syntax) {
  Nodes sides = lower_sides(context, syntax);
  for (const Node*& side : sides) side = required(context, side);
  const std::string_view sign = syntax.name();
  ir::Builder& build = context.build;
  if (sides[0]->type->is(Type::Kind::Set)) {
    unify(context, sides, {});
    if (sign.starts_with('>')) std::swap(sides[0], sides[1]);
    const Node* subset = build.test(Op::Subset, syntax.span, sides);
    if (sign.ends_with('=')) return subset;
    return build.test(Op::And, syntax.span, {subset, build.test(Op::NotEqual, syntax.span, sides)});
  }
  if (!sides[0]->type->is(Type::Kind::Integer) && !sides[0]->type->is(Type::Kind::Enum)) {
    fail_type(*sides[0], "an integer, an enum or a set");
  }
  if (!convertible(*sides[1]->type, *sides[0]->type)) fail_type(*sides[1], to_string(*sides[0]->type));
  const Op op = sign == "<" ? Op::Less : sign == "<=" ? Op::LessEqual : sign == ">" ? Op::Greater : Op::GreaterEqual;
  return build.with_operator(syntax.word, build.test(op, syntax.span, std::move(sides)));
}

}  // namespace

const Node* combine(Context& context, std::string_view sign, const Span& span, const Node* left, const Node* right) {
  left = required(context, left);
  right = required(context, right);
  if (left->type->is(Type::Kind::Set) && (sign == "|" || sign == "&" || sign == "-")) {
    Nodes sets{left, right};
    const Type* type = unify(context, sets, {});
    const Op op = sign == "|" ? Op::Union : sign == "&" ? Op::Intersection : Op::Difference;
    return context.build.make(op, type, span, std::move(sets));
  }
  if (sign == "|" || sign == "&") {
    if (!left->type->is(Type::Kind::Bool)) fail_type(*left, "a set");
    throw InputError(span, fmt::format("'{}' is for sets", sign), sign == "|" ? "write 'or'" : "write 'and'");
  }
  if (sign == "+" && (left->type->is(Type::Kind::List) || left->type->is(Type::Kind::Array)))
    return concatenate(context, span, left, right);
  for (const Node* operand : {left, right}) {
    if (!operand->type->is(Type::Kind::Integer)) fail_type(*operand, "an integer");
  }
  const Op op = sign == "+"   ? Op::Add
                : sign == "-" ? Op::Subtract
                : sign == "*" ? Op::Multiply
                : sign == "/" ? Op::FloorDivide
                              : Op::FloorModulo;
  return context.build.arithmetic(op, span, left, right);
}

const Node* lower_binary(Context& context, const Syntax& syntax, Expected expected) {
  const std::string_view sign = syntax.name();
  if (sign == "and" || sign == "or" || sign == "implies") {
    Nodes operands;
    for (const Syntax& operand : syntax.children) operands.push_back(lower_condition(context, operand));
    const Op op = sign == "and" ? Op::And : sign == "or" ? Op::Or : Op::Implies;
    return context.build.with_operator(syntax.word, context.build.test(op, syntax.span, std::move(operands)));
  }
  if (sign == "in") return lower_membership(context, syntax);
  if (sign == "not") return context.build.test(Op::Not, syntax.span, {lower_membership(context, syntax)});
  if (sign == "..") throw InputError(syntax.span, "a range is not a value", "use it after 'in', or as a type");
  if (sign.starts_with('<') || sign.starts_with('>')) return lower_ordering(context, syntax);
  if (sign == "==" || sign == "!=") {
    const Nodes sides = lower_sides(context, syntax);
    return context.build.with_operator(syntax.word, require_equality(context, sign == "==" ? Op::Equal : Op::NotEqual,
                                                                     syntax.span, sides[0], sides[1]));
  }
  // All that goes into a union or a concatenation ends up in the result; an intersection may drop what does not fit.
  const Type* collection = expected.as(sign == "+" ? Type::Kind::List : Type::Kind::Set);
  const bool stored = collection != nullptr && expected.stored && (sign == "|" || sign == "+");
  const Nodes sides = lower_sides(context, syntax, {collection, stored});
  return context.build.with_operator(syntax.word, combine(context, sign, syntax.span, sides[0], sides[1]));
}

}  // namespace vervet::vet
