// Literals of arrays, lists and sets, and everything that loops over a domain.
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "frontend/vet/resolve/context.hpp"
#include "frontend/vet/resolve/payloads.hpp"
#include "frontend/vet/resolve/sized_collections.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

/// The most elements that a comprehension with these clauses can have.
uint64_t most_rounds(const Terms& clauses) {
  uint64_t rounds = 1;
  for (const Term* clause : clauses) {
    if (clause->kind != Term::Kind::Loop) continue;
    uint64_t values = clause->variable->type->count;
    if (clause->op == Op::ForRange) values = ir::saturating_add(clause->variable->bounds.span(), 1);
    if (clause->op == Op::ForEach) values = clause->operands[0]->type->most_elements();
    rounds = ir::saturating_multiply(rounds, values);
  }
  return rounds;
}

/// The variable, if the only clause is a loop forwards over a type that can index an array.
const Variable* sole_index(const Terms& clauses) {
  const Term& loop = *clauses[0];
  const bool is_plain = clauses.size() == 1 && loop.op == Op::ForType && loop.number == 0;
  return is_plain && loop.variable->type->is_scalar() ? loop.variable : nullptr;
}

const Term* reduce(Context& context, Op op, const Type* type, const Span& span, const Term* element, Terms clauses) {
  clauses.insert(clauses.begin(), element);
  return context.add({Term::Kind::Comprehension, op, ir::Builder::checked(type, span), span, std::move(clauses)});
}

Expected element_of(const Type* collection, bool stored) {
  if (collection == nullptr || collection->element->is(Type::Kind::Nothing)) return {};
  return {collection->element, stored};
}

/// Resolves elements and gives them one type: the expected one if they are sure to fit it.
std::pair<Terms, const Type*> resolve_elements(Context& context, const SyntaxList& elements, Expected expected) {
  Terms values = resolve_alike(context, elements, expected);
  const Type* type = unify(context, values, expected);
  if (expected.type != nullptr && context.types().join(type, expected.type) == expected.type) {
    type = unify(context, values, {expected.type, true});
  }
  return {std::move(values), type};
}

/// A range with one more value at each end, which can stand for all that lies beyond, if a set can be that large.
const Type* one_wider(Context& context, const Type& type) {
  if (!type.is(Type::Kind::Integer) || type.count + 2 > ir::limits::set_values) return nullptr;
  const auto wider = bound(Op::Add, type.values, {-1, 1});
  return wider ? context.types().range(*wider) : nullptr;
}

const Term* clamped(Context& context, const Term* value, ir::Interval limits) {
  const Type* integer = context.types().integer();
  const Term* at_least = context.operation(Op::Maximum, integer, value->span,
                                           {coerce(context, value, integer), context.integer(limits.low)});
  return context.operation(Op::Minimum, integer, value->span, {at_least, context.integer(limits.high)});
}

/// Gives `variable` its type and bounds.
Term resolve_range(Context& context, const Syntax& range, Variable& variable) {
  const Terms ends{resolve_integer(context, range.left()), resolve_integer(context, range.right())};
  const Node& first = context.lowered(ends[0]);
  const Node& last = context.lowered(ends[1]);
  variable.bounds = {bounds_of(first).low, std::max(bounds_of(first).low, bounds_of(last).high)};
  const bool is_type =
      first.is_literal() && last.is_literal() && first.number <= last.number && variable.bounds != ir::Interval{};
  variable.type = is_type ? context.types().range(variable.bounds) : context.types().integer();
  return is_type ? Term{.op = Op::ForType} : Term{.op = Op::ForRange, .operands = ends};
}

/// Gives `variable` its type.
Term resolve_domain(Context& context, const Syntax& domain, Variable& variable) {
  if (domain.is(Expression::Call, "reversed") &&
      context.names.find_global("reversed", Symbol::Kind::Function) == nullptr) {
    Term loop = resolve_domain(context, expect_arguments(domain, 1)[0], variable);
    loop.number = 1 - loop.number;
    return loop;
  }
  if (domain.is(Expression::Binary, "..")) return resolve_range(context, domain, variable);
  if (const Type* type = named_type(context, domain)) {
    if (type->count > INT64_MAX) throw InputError(domain.span, "this type has too many values to loop over");
    variable.type = type;
    return {.op = Op::ForType};
  }
  const Term* collection = resolve_required(context, domain);
  variable.type = collection->type->element;
  if (variable.type == nullptr || variable.type->is(Type::Kind::Nothing)) {
    fail_type(*collection, "a type, a range, a set, a list or an array");
  }
  return {.op = Op::ForEach, .operands = {collection}};
}

const Term* resolve_bracketed_comprehension(Context& context, const Syntax& syntax, Expected expected) {
  ir::Types& types = context.types();
  const Type* list = expected.as(Type::Kind::List);
  const Type* array = expected.as(Type::Kind::Array);
  const Syntax& comprehension = *syntax.comprehension();
  const Names::Scope scope(context.names);
  const Terms clauses = resolve_clauses(context, comprehension);
  const auto [value, type] =
      resolve_elements(context, {comprehension.value()}, element_of(list != nullptr ? list : array, expected.stored));

  const Variable* index = list == nullptr ? sole_index(clauses) : nullptr;
  // A written range gives indices from 0, whether its ends are constants or not.
  const bool is_written_range = comprehension.items()[0].get().domain().is(Expression::Binary);
  if (index != nullptr && (array != nullptr || !is_written_range || index->type->values.low == 0)) {
    const Type* whole = ir::Builder::checked(types.array(index->type, type), syntax.span);
    return context.add({.op = Op::Tabulate, .type = whole, .span = syntax.span, .operands = value, .variable = index});
  }
  if (array != nullptr && expected.stored) {
    if (!array->index->is(Type::Kind::Integer))
      throw InputError(syntax.span, fmt::format("this array is built by one 'for' over {}", to_string(*array->index)));
    const Term* elements =
        reduce(context, Op::Collect, types.list(array->length, type), syntax.span, value[0], clauses);
    return context.add({.kind = Term::Kind::ListAsArray, .type = array, .span = syntax.span, .operands = {elements}});
  }
  const uint64_t capacity = list != nullptr && expected.stored ? list->length : most_rounds(clauses);
  return reduce(context, Op::Collect, types.list(capacity, type), syntax.span, value[0], clauses);
}

}  // namespace

const Term* resolve_loop(Context& context, const Syntax& syntax, bool is_temporal) {
  Variable* variable = context.build.variable(std::string(syntax.name()), context.types().nothing(), syntax.word);
  Term loop = resolve_domain(context, syntax.domain(), *variable);
  variable->observed = syntax.is(Part::Parameter) && syntax.modifier().present();
  if (is_temporal && variable->type->is_unbounded()) variable->type = context.types().range(variable->bounds);
  context.names.declare_local(syntax, variable);
  loop.kind = Term::Kind::Loop;
  loop.span = syntax.span;
  loop.variable = variable;
  return context.add(std::move(loop));
}

Terms resolve_clauses(Context& context, const Syntax& comprehension, bool is_temporal) {
  Terms clauses;
  for (const Syntax& clause : comprehension.items()) {
    if (clause.is(Part::Clause)) {
      clauses.push_back(resolve_loop(context, clause, is_temporal));
    } else if (is_temporal) {
      const auto resolve_rest = [&](const Syntax& operand) { return resolve_condition(context, operand); };
      clauses.push_back(resolve_quantified_condition(context, clause, clauses, resolve_rest));
    } else {
      const auto [test, lets] = resolve_binding_condition(context, clause);
      clauses.push_back(test);
      clauses.insert(clauses.end(), lets.begin(), lets.end());
    }
  }
  return clauses;
}

const Term* resolve_brackets(Context& context, const Syntax& syntax, Expected expected) {
  if (syntax.comprehension() != nullptr) return resolve_bracketed_comprehension(context, syntax, expected);
  ir::Types& types = context.types();
  const Type* list = expected.as(Type::Kind::List);
  const Type* array = expected.as(Type::Kind::Array);
  auto [values, type] =
      resolve_elements(context, syntax.items(), element_of(list != nullptr ? list : array, expected.stored));
  const bool fills_array = array != nullptr && array->length == values.size();
  if (array != nullptr && !fills_array && expected.stored) {
    throw InputError(syntax.span,
                     fmt::format("expected {}, found {}", counted(array->length, "element"), values.size()));
  }
  const Type* whole = list != nullptr || values.empty()
                          ? types.list(values.size(), type)
                          : types.array(fills_array ? array->index : types.range({0, std::ssize(values) - 1}), type);
  return context.operation(Op::Make, ir::Builder::checked(whole, syntax.span), syntax.span, std::move(values));
}

const Term* resolve_braces(Context& context, const Syntax& syntax, Expected expected) {
  const Syntax* comprehension = syntax.comprehension();
  const Names::Scope scope(context.names);
  const Terms clauses = comprehension != nullptr ? resolve_clauses(context, *comprehension) : Terms();
  const Type* wanted = as_unordered(expected);
  const bool is_sorted = wanted != nullptr && wanted->is_sorted();
  const Expected element = element_of(wanted, expected.stored);
  auto [values, type] = resolve_elements(
      context, comprehension != nullptr ? SyntaxList{comprehension->value()} : syntax.items(), element);
  // A set has a bit for each value of its element type, so a wide type is narrowed if that loses nothing.
  if (!is_sorted && type->is(Type::Kind::Integer) && type->count > ir::limits::set_values) {
    ir::Interval hull = close_bounds_of(context.lowered(values[0]));
    for (const Term* value : values) hull = hull.hull(close_bounds_of(context.lowered(value)));
    type = unify(context, values, {context.types().range(hull), true});
  }
  if (!is_sorted && type->count > ir::limits::set_values && element.type != nullptr) {
    const Type* window = expected.only_matched ? one_wider(context, *element.type) : nullptr;
    for (const Term*& value : values) value = window != nullptr ? clamped(context, value, window->values) : value;
    type = unify(context, values, {window != nullptr ? window : element.type, true});
  }
  const Type* set = context.types().set(type);
  if (is_sorted || type->count > ir::limits::set_values) {
    const ir::ListKind kind = is_sorted ? wanted->list_kind : ir::ListKind::Set;
    uint64_t capacity = comprehension != nullptr ? most_rounds(clauses) : values.size();
    if (comprehension != nullptr && kind == ir::ListKind::Set) capacity = std::min(capacity, type->count);
    if (comprehension != nullptr && is_sorted && expected.stored) capacity = std::min(capacity, wanted->length);
    set = context.types().list(capacity, type, kind);
  }
  ir::Builder::checked(set, syntax.span);
  if (comprehension != nullptr) return reduce(context, Op::Collect, set, syntax.span, values[0], clauses);
  return context.operation(Op::Make, set, syntax.span, std::move(values));
}

const Term* resolve_reduction(Context& context, const Syntax& call, Expected expected) {
  const std::string_view name = call.name();
  if (call.comprehension() == nullptr) {
    throw InputError(call.span, fmt::format("'{}' takes a comprehension", name),
                     fmt::format("as in {}(x > 0 for x in items)", name));
  }
  const Names::Scope scope(context.names);
  const Terms clauses = resolve_clauses(context, *call.comprehension());
  const Syntax& element = call.comprehension()->value();
  const Type* integer = context.types().integer();
  if (name == "sum") return reduce(context, Op::Sum, integer, call.span, resolve_integer(context, element), clauses);
  if (name == "min" || name == "max") {
    const Term* value = resolve_required(context, element, {expected.type});
    if (!value->type->is(Type::Kind::Integer) && !value->type->is(Type::Kind::Enum))
      fail_type(*value, "an integer or an enum");
    return reduce(context, name == "min" ? Op::Least : Op::Greatest, value->type, call.span, value, clauses);
  }
  const Term* condition = resolve_condition(context, element);
  if (name != "count")
    return reduce(context, name == "all" ? Op::All : Op::Any, condition->type, call.span, condition, clauses);
  const Term* one_if_true =
      context.operation(Op::Choose, integer, element.span, {condition, context.integer(1), context.integer(0)});
  return reduce(context, Op::Sum, integer, call.span, one_if_true, clauses);
}

}  // namespace vervet::vet
