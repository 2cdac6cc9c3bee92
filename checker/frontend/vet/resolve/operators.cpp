// Binary operators, whose meaning depends on the types of their operands.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/vet/resolve/context.hpp"
#include "frontend/vet/resolve/payloads.hpp"
#include "frontend/vet/resolve/sized_collections.hpp"

namespace vervet::vet {
namespace {

/// What an operator is on booleans and integers.
Op operation_of(std::string_view sign) {
  using Entry = std::pair<std::string_view, Op>;
  static constexpr auto table = std::to_array<Entry>({{"and", Op::And},
                                                      {"or", Op::Or},
                                                      {"implies", Op::Implies},
                                                      {"==", Op::Equal},
                                                      {"!=", Op::NotEqual},
                                                      {"<", Op::Less},
                                                      {"<=", Op::LessEqual},
                                                      {">", Op::Greater},
                                                      {">=", Op::GreaterEqual},
                                                      {"+", Op::Add},
                                                      {"-", Op::Subtract},
                                                      {"*", Op::Multiply},
                                                      {"/", Op::FloorDivide},
                                                      {"%", Op::FloorModulo},
                                                      {"|", Op::Union},
                                                      {"&", Op::Intersection}});
  return std::ranges::find(table, sign, &Entry::first)->second;
}

const Term* required(Context& context, const Term* value) { return coerce(context, value, value->type->required()); }

const Term* as_list(Context& context, const Term* value) {
  if (!value->type->is(Type::Kind::Array)) return value;
  return coerce(context, value, context.types().list(value->type->length, value->type->element));
}

const Term* concatenate(Context& context, const Span& span, const Term* left, const Term* right) {
  ir::Types& types = context.types();
  Terms lists{as_list(context, left), as_list(context, right)};
  const Type* element =
      lists[1]->type->is(Type::Kind::List) ? types.join(left->type->element, right->type->element) : nullptr;
  if (element == nullptr) fail_type(*right, to_string(*lists[0]->type));
  for (const Term*& list : lists) list = coerce(context, list, types.list(list->type->length, element));
  const Type* type = types.list(left->type->length + right->type->length, element);
  return context.operation(Op::Concatenate, ir::Builder::checked(type, span), span, std::move(lists));
}

bool is_collection_literal(const Syntax& syntax) {
  return syntax.is(Expression::Brackets) || syntax.is(Expression::Braces);
}

Terms resolve_sides(Context& context, const Syntax& syntax, Expected expected = {}) {
  const SyntaxList written = syntax.items();
  const size_t literal = syntax.right().is(Expression::Braces) ? 1 : 0;
  const size_t other = 1 - literal;
  const bool gives_its_members = syntax.name() == "|" || (syntax.name() == "-" && literal == 0);
  if (!written[literal].get().is(Expression::Braces) || is_collection_literal(written[other]) || gives_its_members)
    return resolve_alike(context, written, expected);
  Terms sides(2);
  sides[other] = resolve_value(context, written[other], expected);
  sides[literal] = resolve_value(context, written[literal], {.type = sides[other]->type, .only_matched = true});
  return sides;
}

/// Members with payloads compare in value order, which is the order in which a bag keeps them. So `a <= b` says that
/// `a` is the first element of the bag `{a, b}`.
const Term* order_members(Context& context, const Syntax& syntax, Op op, const Terms& sides) {
  const Type* type = sides[0]->type;
  if (sides[1]->type != type) fail_type(*sides[1], to_string(*type));
  if (type->has_symmetry) {
    throw InputError(syntax.span, fmt::format("{} holds symmetric values, so it has no order", type->name),
                     "compare with == or !=, or take it apart with 'match'");
  }
  const Variable* left = context.build.variable(sides[0]->span.quote(), type, sides[0]->span);
  const Term* kept = context.read(left, sides[0]->span);
  const Type* bag = ir::Builder::checked(context.types().list(2, type, ir::ListKind::Bag), syntax.span);
  const Term* end = context.integer(op == Op::LessEqual || op == Op::Greater ? 0 : 1);
  const Term* extreme =
      context.operation(Op::Index, type, {}, {context.operation(Op::Make, bag, {}, {kept, sides[1]}), end});
  const Op equality = op == Op::Less || op == Op::Greater ? Op::NotEqual : Op::Equal;
  const Term* let = context.add({.op = Op::Let, .operands = {sides[0]}, .variable = left});
  return with_lets(context, {let}, context.test(Term::Kind::Equality, equality, syntax.span, {kept, extreme}));
}

const Term* resolve_ordering(Context& context, const Syntax& syntax, Op op) {
  Terms sides = resolve_sides(context, syntax);
  for (const Term*& side : sides) side = required(context, side);
  const Type& type = *sides[0]->type;
  if (type.is_unordered()) {
    unify(context, sides, {});
    return context.test(Term::Kind::SetOrdering, op, syntax.span, std::move(sides));
  }
  if (type.is(Type::Kind::Variant)) return order_members(context, syntax, op, sides);
  if (!type.is(Type::Kind::Integer) && !type.is(Type::Kind::Enum)) fail_type(*sides[0], "an integer, an enum or a set");
  if (!convertible(*sides[1]->type, type)) fail_type(*sides[1], to_string(type));
  return context.test(Term::Kind::Operation, op, syntax.span, std::move(sides), syntax.word);
}

const Term* resolve_membership(Context& context, const Syntax& syntax) {
  const Syntax& domain = syntax.right();
  const Type* type = named_type(context, domain);
  if (domain.is(Expression::Binary, "..") || (type != nullptr && type->is(Type::Kind::Integer))) {
    const Term* value = resolve_value(context, syntax.left());
    if (!value->type->required()->is(Type::Kind::Integer)) fail_type(*value, "an integer");
    const Term* low = type != nullptr ? context.integer(type->values.low) : resolve_integer(context, domain.left());
    const Term* high = type != nullptr ? context.integer(type->values.high) : resolve_integer(context, domain.right());
    return context.test(Term::Kind::InRange, Op::And, syntax.span, {value, low, high});
  }
  if (is_collection_literal(domain) && domain.comprehension() == nullptr) {
    // Comparing with each in turn needs no set, so the values may be of any size.
    SyntaxList all = domain.items();
    all.emplace(all.begin(), syntax.left());
    Terms values = resolve_alike(context, all);
    for (const Term* value : std::span(values).subspan(1))
      require_comparable(context, values[0]->type, *value, syntax.span);
    return context.test(Term::Kind::InValues, Op::Or, syntax.span, std::move(values));
  }
  const Term* collection = resolve_required(context, domain);
  const Type* element = collection->type->element;
  const Term* value = resolve_value(context, syntax.left(), {element});
  if (element == nullptr) fail_type(*collection, "a set, a list, an array or a range");
  require_comparable(context, element, *value, syntax.span);
  return context.test(Term::Kind::InCollection, Op::Contains, syntax.span, {value, collection});
}

}  // namespace

const Term* combine(Context& context, const Syntax& syntax, const Term* left, const Term* right) {
  const std::string_view sign = syntax.name().substr(0, 1);
  const Op op = operation_of(sign);
  Terms sides{required(context, left), required(context, right)};
  const Type& type = *sides[0]->type;
  const bool is_only_for_sets = op == Op::Union || op == Op::Intersection;
  if (type.is_unordered() && (is_only_for_sets || op == Op::Subtract))
    return combine_members(context, is_only_for_sets ? op : Op::Difference, syntax.span, std::move(sides));
  if (type.is_unordered() && op == Op::Add) throw InputError(syntax.word, "'+' is not for sets or bags", "write '|'");
  if (is_only_for_sets) {
    if (!type.is(Type::Kind::Bool)) fail_type(*sides[0], "a set");
    throw InputError(syntax.span, fmt::format("'{}' is for sets", sign), sign == "|" ? "write 'or'" : "write 'and'");
  }
  if (op == Op::Add && (type.is(Type::Kind::List) || type.is(Type::Kind::Array)))
    return concatenate(context, syntax.span, sides[0], sides[1]);
  for (const Term* side : sides) {
    if (!side->type->is(Type::Kind::Integer)) fail_type(*side, "an integer");
  }
  return context.operation(op, context.types().integer(), syntax.span, std::move(sides), syntax.word);
}

std::optional<Op> logical_operation(const Syntax& syntax) {
  if (syntax.is(Expression::Conditional)) return Op::Choose;
  if (syntax.is(Expression::Unary, "not")) return Op::Not;
  for (const std::string_view sign : {"and", "or", "implies", "==", "!="}) {
    if (syntax.is(Expression::Binary, sign)) return operation_of(sign);
  }
  return std::nullopt;
}

const Term* resolve_binary(Context& context, const Syntax& syntax, Expected expected) {
  const std::string_view sign = syntax.name();
  if (sign == "in") return resolve_membership(context, syntax);
  if (sign == "not")
    return context.test(Term::Kind::Operation, Op::Not, syntax.span, {resolve_membership(context, syntax)});
  if (sign == "..") throw InputError(syntax.span, "a range is not a value", "use it after 'in', or as a type");
  const Op op = operation_of(sign);
  if (binds_names(syntax)) return resolve_is(context, syntax);
  if (op == Op::Implies) {
    const Names::Scope scope(context.names);
    const auto [premise, lets] = resolve_binding_condition(context, syntax.left());
    const Term* conclusion = with_lets(context, lets, resolve_condition(context, syntax.right()));
    return context.test(Term::Kind::Operation, op, syntax.span, {premise, conclusion}, syntax.word);
  }
  if (is_junction(op)) {
    Terms operands;
    for (const Syntax& operand : syntax.items()) operands.push_back(resolve_condition(context, operand));
    return context.test(Term::Kind::Operation, op, syntax.span, std::move(operands), syntax.word);
  }
  if (is_ordering(op)) return resolve_ordering(context, syntax, op);
  if (is_equality(op)) {
    Terms sides = resolve_sides(context, syntax);
    require_comparable(context, sides[0]->type, *sides[1], syntax.span);
    return context.test(Term::Kind::Equality, op, syntax.span, std::move(sides), syntax.word);
  }
  // All that goes into a union or a concatenation ends up in the result; an intersection may drop what does not fit.
  const Type* collection = op == Op::Add ? expected.as(Type::Kind::List) : as_unordered(expected);
  const bool stored = collection != nullptr && expected.stored && (op == Op::Union || op == Op::Add);
  const Terms sides = resolve_sides(context, syntax, {collection, stored});
  return combine(context, syntax, sides[0], sides[1]);
}

}  // namespace vervet::vet
