// Literals of arrays, lists and sets, and everything that loops over a domain.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/vet/lowering.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

/// The clauses of a comprehension, whose variables are in scope while this lives.
class Clauses {
 public:
  Clauses(Context& context, const Syntax& comprehension) : build_(context.build), scope_(context.names) {
    for (const Syntax& clause : std::span(comprehension.children).subspan(1)) {
      if (!clause.is(Syntax::Kind::Clause)) {
        parts_.emplace_back(lower_condition(context, clause));
        continue;
      }
      const Loop loop = lower_loop(context, clause.word, clause[0]);
      context.names.declare_local(clause.word, loop.variable);
      most_values_ = ir::saturating_multiply(most_values_, loop.most_rounds);
      parts_.emplace_back(loop);
    }
  }

  uint64_t most_values() const { return most_values_; }

  /// The variable, if all that there is is one loop forwards over a type that can index an array.
  const Variable* sole_index() const {
    const Loop& loop = std::get<Loop>(parts_[0]);
    const bool plain = parts_.size() == 1 && loop.op == Op::ForType && !loop.backwards;
    return plain && loop.variable->type->is_scalar() ? loop.variable : nullptr;
  }

  const Node* reduce(Op op, const Type* type, const Span& span, const Node* value) const {
    const Node* body = build_.statement(Op::Yield, value->span, {value});
    for (size_t i = parts_.size(); i-- > 0;) {
      const Loop* loop = std::get_if<Loop>(&parts_[i]);
      body = loop != nullptr ? loop->around(build_, body) : build_.when(std::get<const Node*>(parts_[i]), body);
    }
    return build_.make(op, ir::Builder::checked(type, span), span, {body});
  }

 private:
  ir::Builder& build_;
  Names::Scope scope_;
  std::vector<std::variant<Loop, const Node*>> parts_;
  uint64_t most_values_ = 1;
};

bool is_comprehension(const Syntax& syntax) {
  return syntax.children.size() == 1 && syntax[0].is(Syntax::Kind::Comprehension);
}

Expected element_of(const Type* collection, bool stored) {
  if (collection == nullptr || collection->element->is(Type::Kind::Nothing)) return {};
  return {collection->element, stored};
}

/// Lowers elements and gives them one type: the expected one if they are sure to fit it.
std::pair<Nodes, const Type*> lower_elements(Context& context, std::span<const Syntax> elements, Expected expected) {
  std::vector<const Syntax*> all;
  for (const Syntax& element : elements) all.push_back(&element);
  Nodes values = lower_alike(context, all, expected);
  const Type* type = unify(context, values, expected);
  if (expected.type != nullptr && context.types().join(type, expected.type) == expected.type) {
    type = unify(context, values, {expected.type, true});
  }
  return {std::move(values), type};
}

/// The elements of a list, of which there must be enough.
const Node* as_array(Context& context, const Node* list, const Type* array) {
  ir::Builder& build = context.build;
  const Span& span = list->span;
  if (!array->index->is(Type::Kind::Integer))
    throw InputError(span, fmt::format("this array is built by one 'for' over {}", to_string(*array->index)));
  const Variable* elements = build.variable("elements", list->type, span);
  const Variable* index = build.variable("index", array->index, span);
  const Node* position =
      build.arithmetic(Op::Subtract, span, build.read(index, span), build.integer(array->index->values.low));
  const Node* element = build.make(Op::Index, array->element, span, {build.read(elements, span), position});
  const Node* whole =
      build.add({.op = Op::Tabulate, .type = array, .span = span, .args = {element}, .variable = index});
  return build.call(build.returning(span.quote(), whole, {elements}), span, {list});
}

/// A range with one more value at each end, which can stand for all that lies beyond, if a set can be that large.
const Type* around(Context& context, const Type& type) {
  if (!type.is(Type::Kind::Integer) || type.count + 2 > ir::limits::set_values) return nullptr;
  const auto wider = bound(Op::Add, type.values, {-1, 1});
  return wider ? context.types().range(*wider) : nullptr;
}

const Node* clamped(Context& context, const Node* value, ir::Interval limits) {
  ir::Builder& build = context.build;
  const Node* number = coerce(context, value, context.types().integer());
  return build.arithmetic(Op::Minimum, value->span,
                          build.arithmetic(Op::Maximum, value->span, number, build.integer(limits.low)),
                          build.integer(limits.high));
}

Loop range_loop(Context& context, const Span& name, const Syntax& range) {
  ir::Builder& build = context.build;
  const Node* first = lower_integer(context, range[0]);
  const Node* last = lower_integer(context, range[1]);
  const ir::Interval values{bounds_of(*first).low, std::max(bounds_of(*first).low, bounds_of(*last).high)};
  Loop loop{.most_rounds = ir::saturating_add(values.span(), 1)};
  const bool is_type =
      first->is_literal() && last->is_literal() && first->number <= last->number && values != ir::Interval{};
  loop.variable =
      build.variable(std::string(name.text()), context.types().range(is_type ? values : ir::Interval{}), name);
  loop.variable->bounds = values;
  if (!is_type) {
    loop.op = Op::ForRange;
    loop.head = {first, last, build.integer(1)};
  }
  return loop;
}

/// `body(value)`, with `value` worked out once.
template <class Body>
const Node* with_value(Context& context, const Node* value, const Body& body) {
  ir::Builder& build = context.build;
  if (value->is_literal() || (root_of(*value) != nullptr && !value->has_effects)) return body(value);
  Variable* held = build.variable(value->span.quote(), value->type, value->span);
  held->bounds = bounds_of(*value);
  const Node* outcome = body(build.read(held, value->span));
  const Nodes steps{build.binding(Op::Let, held, value->span, {value}),
                    build.statement(Op::Yield, outcome->span, {outcome})};
  return build.test(Op::Any, outcome->span, {build.statement(Op::Block, outcome->span, steps)});
}

const Node* is_among(Context& context, const Node* value, const Node* collection, const Span& span) {
  ir::Builder& build = context.build;
  const Type& type = *collection->type;
  if (type.element == nullptr) fail_type(*collection, "a set, a list, an array or a range");
  if (type.element->is(Type::Kind::Nothing)) return build.boolean(false, span);
  if (type.is(Type::Kind::Set) && type.element->is(Type::Kind::Integer) && value->type->is(Type::Kind::Integer)) {
    return build.test(Op::Contains, span, {collection, value});
  }
  if (type.is(Type::Kind::Set) && context.types().join(build.tight_type(*value), type.element) == type.element) {
    return build.test(Op::Contains, span, {collection, build.convert(value, type.element)});
  }
  return with_value(context, value, [&](const Node* sought) {
    const Variable* each = build.variable("element", type.element, span);
    const Node* same = require_equality(context, Op::Equal, span, build.read(each, {}), sought);
    return build.test(Op::Any, span,
                      {build.binding(Op::ForEach, each, span, {collection, build.statement(Op::Yield, span, {same})})});
  });
}

}  // namespace

const Node* Loop::around(ir::Builder& build, const Node* body) const {
  Nodes arguments = backwards && op == Op::ForRange ? Nodes{head[1], head[0], build.integer(-1)} : head;
  arguments.push_back(body);
  return build.binding(op, variable, variable->span, std::move(arguments), backwards ? 1 : 0);
}

Loop lower_loop(Context& context, const Span& name, const Syntax& domain) {
  if (domain.is(Syntax::Kind::Call, "reversed") && context.names.find<ir::Function>("reversed") == nullptr) {
    expect_arguments(domain, 1);
    Loop loop = lower_loop(context, name, domain[0]);
    loop.backwards = !loop.backwards;
    return loop;
  }
  if (domain.is(Syntax::Kind::Binary, "..")) return range_loop(context, name, domain);
  if (const Type* type = named_type(context, domain)) {
    if (type->count > INT64_MAX) throw InputError(domain.span, "this type has too many values to loop over");
    return {.variable = context.build.variable(std::string(name.text()), type, name), .most_rounds = type->count};
  }
  const Node* collection = lower_required(context, domain);
  const Type& type = *collection->type;
  if (type.element == nullptr || type.element->is(Type::Kind::Nothing)) {
    fail_type(*collection, "a type, a range, a set, a list or an array");
  }
  return {.op = Op::ForEach,
          .variable = context.build.variable(std::string(name.text()), type.element, name),
          .head = {collection},
          .most_rounds = type.is(Type::Kind::Set) ? type.bits : type.length};
}

const Node* lower_brackets(Context& context, const Syntax& syntax, Expected expected) {
  ir::Types& types = context.types();
  const Type* list = expected.as(Type::Kind::List);
  const Type* array = expected.as(Type::Kind::Array);
  const Expected element = element_of(list != nullptr ? list : array, expected.stored);
  if (is_comprehension(syntax)) {
    const Clauses clauses(context, syntax[0]);
    const auto [value, type] = lower_elements(context, std::span(syntax[0].children).first(1), element);
    const Variable* index = list == nullptr ? clauses.sole_index() : nullptr;
    // A written range gives indices from 0, whether its ends are constants or not.
    if (index != nullptr &&
        (array != nullptr || !syntax[0][1][0].is(Syntax::Kind::Binary) || index->type->values.low == 0)) {
      const Type* whole = ir::Builder::checked(types.array(index->type, type), syntax.span);
      return context.build.add(
          {.op = Op::Tabulate, .type = whole, .span = syntax.span, .args = value, .variable = index});
    }
    if (array != nullptr && expected.stored) {
      return as_array(context, clauses.reduce(Op::Collect, types.list(array->length, type), syntax.span, value[0]),
                      array);
    }
    const uint64_t capacity = list != nullptr && expected.stored ? list->length : clauses.most_values();
    return clauses.reduce(Op::Collect, types.list(capacity, type), syntax.span, value[0]);
  }
  auto [values, type] = lower_elements(context, syntax.children, element);
  if (array != nullptr && array->length != values.size() && expected.stored) {
    throw InputError(syntax.span,
                     fmt::format("expected {}, found {}", counted(array->length, "element"), values.size()));
  }
  if (array != nullptr && array->length != values.size()) array = nullptr;
  const Type* whole =
      list != nullptr || values.empty()
          ? types.list(values.size(), type)
          : types.array(array != nullptr ? array->index : types.range({0, std::ssize(values) - 1}), type);
  return context.build.make(Op::Make, ir::Builder::checked(whole, syntax.span), syntax.span, std::move(values));
}

const Node* lower_braces(Context& context, const Syntax& syntax, Expected expected) {
  std::optional<Clauses> clauses;
  if (is_comprehension(syntax)) clauses.emplace(context, syntax[0]);
  const Expected element = element_of(expected.as(Type::Kind::Set), expected.stored);
  auto [values, type] =
      lower_elements(context, clauses ? std::span(syntax[0].children).first(1) : syntax.children, element);
  if (type->is(Type::Kind::Integer) && type->count > ir::limits::set_values) {
    ir::Interval hull = close_bounds_of(*values[0]);
    for (const Node* value : values) hull = hull.hull(close_bounds_of(*value));
    type = unify(context, values, {context.types().range(hull), true});
  }
  if (type->count > ir::limits::set_values && element.type != nullptr) {
    const Type* window = expected.only_matched ? around(context, *element.type) : nullptr;
    for (const Node*& value : values) value = window != nullptr ? clamped(context, value, window->values) : value;
    type = unify(context, values, {window != nullptr ? window : element.type, true});
  }
  const Type* set = ir::Builder::checked(context.types().set(type), syntax.span);
  if (clauses) return clauses->reduce(Op::Collect, set, syntax.span, values[0]);
  return context.build.make(Op::Make, set, syntax.span, std::move(values));
}

const Node* lower_reduction(Context& context, const Syntax& call, Expected expected) {
  if (!is_comprehension(call)) {
    throw InputError(call.span, fmt::format("'{}' takes a comprehension", call.name()),
                     fmt::format("as in {}(x > 0 for x in items)", call.name()));
  }
  ir::Builder& build = context.build;
  const Clauses clauses(context, call[0]);
  const Syntax& element = call[0][0];
  const std::string_view name = call.name();
  const Type* integer = context.types().integer();
  if (name == "sum") return clauses.reduce(Op::Sum, integer, call.span, lower_integer(context, element));
  if (name == "min" || name == "max") {
    const Node* value = lower_required(context, element, {expected.type});
    if (!value->type->is(Type::Kind::Integer) && !value->type->is(Type::Kind::Enum))
      fail_type(*value, "an integer or an enum");
    return clauses.reduce(name == "min" ? Op::Least : Op::Greatest, value->type, call.span, value);
  }
  const Node* condition = lower_condition(context, element);
  if (name != "count") return clauses.reduce(name == "all" ? Op::All : Op::Any, condition->type, call.span, condition);
  const Node* one_if_true =
      build.make(Op::Choose, integer, element.span, {condition, build.integer(1), build.integer(0)});
  return clauses.reduce(Op::Sum, integer, call.span, one_if_true);
}

const Node* lower_membership(Context& context, const Syntax& syntax) {
  ir::Builder& build = context.build;
  const Syntax& domain = syntax[1];
  const Type* type = named_type(context, domain);
  if (domain.is(Syntax::Kind::Binary, "..") || (type != nullptr && type->is(Type::Kind::Integer))) {
    return with_value(context, lower(context, syntax[0]), [&](const Node* given) {
      if (!given->type->required()->is(Type::Kind::Integer)) fail_type(*given, "an integer");
      const Node* value = build.convert(given, given->type->required());
      const Node* low = type != nullptr ? build.integer(type->values.low) : lower_integer(context, domain[0]);
      const Node* high = type != nullptr ? build.integer(type->values.high) : lower_integer(context, domain[1]);
      Nodes tests{build.test(Op::GreaterEqual, syntax.span, {value, low}),
                  build.test(Op::LessEqual, syntax.span, {value, high})};
      if (value != given)
        tests.insert(tests.begin(), build.test(Op::NotEqual, syntax.span, {given, build.zero(given->type, {})}));
      return build.test(Op::And, syntax.span, std::move(tests));
    });
  }
  if ((!domain.is(Syntax::Kind::Braces) && !domain.is(Syntax::Kind::Brackets)) || is_comprehension(domain)) {
    const Node* collection = lower_required(context, domain);
    return is_among(context, lower(context, syntax[0], {collection->type->element}), collection, syntax.span);
  }
  // Comparing with each in turn needs no set, so the values may be of any size.
  std::vector<const Syntax*> all{&syntax[0]};
  for (const Syntax& element : domain.children) all.push_back(&element);
  const Nodes values = lower_alike(context, all);
  return with_value(context, values[0], [&](const Node* sought) {
    Nodes matches;
    for (const Node* value : std::span(values).subspan(1)) {
      matches.push_back(require_equality(context, Op::Equal, syntax.span, sought, value));
    }
    return build.test(Op::Or, syntax.span, std::move(matches));
  });
}

}  // namespace vervet::vet
