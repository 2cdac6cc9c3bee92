// Expressions.
#include <algorithm>
#include <array>
#include <utility>

#include "reduction/partial_order/executor.hpp"

namespace vervet::partial_order {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;

namespace {

Symbolic truth(bool value) { return Symbolic::constant(value ? 1 : 0); }

/// Whether a node is `none` or `[]`, where the first bits of a value show whether it equals that.
bool is_empty_literal(const Node& node) {
  const bool has_header = node.type->is(Kind::List) || (node.type->is(Kind::Optional) && !is_followed(*node.type));
  return has_header && node.is_literal() && std::ranges::all_of(node.packed, [](Word word) { return word == 0; });
}

/// The comparison that gives the same result with its operands exchanged.
Op mirrored(Op op) {
  if (op == Op::Less || op == Op::Greater) return op == Op::Less ? Op::Greater : Op::Less;
  if (op == Op::LessEqual || op == Op::GreaterEqual) return op == Op::LessEqual ? Op::GreaterEqual : Op::LessEqual;
  return op;
}

bool have_same_numbers(const ir::Type& a, const ir::Type& b) {
  return &a == &b || (a.is(Kind::Integer) && b.is(Kind::Integer));
}

}  // namespace

Symbolic Executor::peek(const Node& node) {
  if (!proceed()) return {};
  const Op op = node.op;
  if (node.is_literal() && node.type->is_scalar()) return Symbolic::constant(node.number);
  if (is_place(node)) return load(locate(node), *node.type);
  if (op == Op::Convert) return conversion(node);
  if (op == Op::Not) return truth(!holds(node[0]));
  if (op == Op::And || op == Op::Or || op == Op::Implies) return truth(junction(node));
  if (op == Op::Choose) return peek(node[holds(node[0]) ? 1 : 2]);
  if (is_comparison(op)) return truth(comparison(node));
  if (is_arithmetic(op)) return arithmetic(node);
  if (op == Op::Length && node[0].type->is(Kind::List)) return header(locate(node[0]), *node[0].type);
  if (op == Op::Contains) return membership(node);
  if (op == Op::Call) return call(*node.function, node.args);
  if (op == Op::Old || op == Op::Took || op == Op::Argument || op == Op::Result) return step_query(node);
  if (op == Op::Pick) return pick(node);
  if (op == Op::LetIn) {
    const Local local = local_for(*node.variable, node[0]);
    locals_[node.variable] = local;
    return peek(node[1]);
  }
  if (is_reduction(op)) return reduce(node);
  return unfollowed(node);
}

/// For the operations that evaluate each argument, and do nothing but give a value or fail.
Symbolic Executor::unfollowed(const Node& node) {
  constexpr std::array plain{Op::Make,   Op::Abs,         Op::Length,   Op::Union,    Op::Intersection, Op::Difference,
                             Op::Subset, Op::Concatenate, Op::IsMember, Op::Occupied, Op::Payload};
  if (node.op == Op::Tabulate) {
    for (uint64_t i = 0; i < node.type->length && proceed(); ++i) {
      locals_[node.variable] = {value_at(*node.variable->type, i), {}};
      evaluate(node[0]);
    }
    return {};
  }
  if (std::ranges::count(plain, node.op) == 0) {
    path_.end_as(Path::End::Unknown);
    return {};
  }
  for (const Node* argument : node.args) evaluate(*argument);
  if (traits(node.op).fails == ir::OpTraits::Fails::Possibly) path_.may_fail();
  return any_of(*node.type);
}

Symbolic Executor::pick(const Node& node) {
  if (node.type->is_unbounded()) {
    path_.end_as(Path::End::Unknown);
    return {};
  }
  const auto most = static_cast<int64_t>(node.type->count);
  const Symbolic count = node.args.empty() ? Symbolic::constant(most) : peek(node[0]);
  share_ /= node.type->count;
  if (share_ == 0 || !path_.decide(count, {INT64_MIN, most})) {
    path_.end_as(Path::End::Failed);
    return {};
  }
  const uint64_t rank = choice_ / share_;
  choice_ %= share_;
  if (!path_.decide(count, {static_cast<int64_t>(rank) + 1, INT64_MAX})) path_.end_as(Path::End::Disabled);
  return value_at(*node.type, rank);
}

Symbolic Executor::step_query(const Node& node) {
  if (!action_) path_.end_as(Path::End::Unknown);
  const bool is_this_action = node.number < 0 || action_ == static_cast<size_t>(node.number);
  if (node.op == Op::Took) return truth(is_this_action);
  if (node.op == Op::Argument && is_this_action && arguments_.contains(node.variable))
    return arguments_.at(node.variable);
  if (node.op != Op::Old) return any_of(*node.type);
  const bool outer = std::exchange(is_in_old_, true);
  const Symbolic before = peek(node[0]);
  is_in_old_ = outer;
  return before;
}

bool Executor::junction(const Node& node) {
  if (node.op == Op::Implies) return !holds(node[0]) || holds(node[1]);
  const auto is_true = [&](const Node* operand) { return holds(*operand); };
  return node.op == Op::And ? std::ranges::all_of(node.args, is_true) : std::ranges::any_of(node.args, is_true);
}

bool Executor::comparison(const Node& node) {
  const ir::Type& left_type = *node[0].type;
  const ir::Type& right_type = *node[1].type;
  if (&left_type == &right_type && is_equality(node.op) && is_empty_literal(node[1]))
    return compare(node.op, header(locate(node[0]), left_type), Symbolic::constant(0));
  const Symbolic left = peek(node[0]);
  const Symbolic right = peek(node[1]);
  if (is_followed(left_type) && have_same_numbers(left_type, right_type)) return compare(node.op, left, right);
  // An optional is packed, so a scalar beside it is packed too, if it is a value that the optional could hold.
  const auto packs_into = [&](const ir::Type& optional, const ir::Type& type, const Symbolic& value) {
    return optional.is_dense_optional() && have_same_numbers(*optional.element, type) &&
           optional.element->values.contains(path_.range_of(value));
  };
  if (packs_into(left_type, right_type, right)) return compare(node.op, left, convert(right, right_type, left_type));
  if (packs_into(right_type, left_type, left)) return compare(node.op, convert(left, left_type, right_type), right);
  path_.use(left);
  path_.use(right);
  if (!is_equality(node.op)) path_.may_fail();
  return path_.hidden_fork();
}

bool Executor::compare(Op op, const Symbolic& left, const Symbolic& right) {
  const std::optional<int64_t> limit = path_.constant_of(right);
  if (!limit && path_.constant_of(left)) return compare(mirrored(op), right, left);
  if (!limit) {
    path_.use(left);
    path_.use(right);
    return path_.hidden_fork();
  }
  if (is_equality(op)) return path_.decide(left, {*limit, *limit}) == (op == Op::Equal);
  if (op == Op::LessEqual || op == Op::Greater) return path_.decide(left, {INT64_MIN, *limit}) == (op == Op::LessEqual);
  return path_.decide(left, {*limit, INT64_MAX}) == (op == Op::GreaterEqual);
}

Symbolic Executor::arithmetic(const Node& node) {
  const auto operand = [&](const Node& part) { return is_in_index_ ? path_.pin(peek(part)) : peek(part); };
  const Symbolic left = operand(node[0]);
  const Symbolic right = operand(node[1]);
  const std::optional<int64_t> a = path_.constant_of(left);
  const std::optional<int64_t> b = path_.constant_of(right);
  if (a && b) {
    const std::optional<int64_t> result = ir::calculate(node.op, *a, *b);
    if (!result) path_.end_as(Path::End::Failed);
    return Symbolic::constant(result.value_or(0));
  }
  const ir::Interval divisors = path_.range_of(right);
  const bool may_divide_by_zero = is_division(node.op) && divisors.contains(0);
  const auto range = may_divide_by_zero ? std::nullopt : ir::bound(node.op, path_.range_of(left), divisors);
  if (range && node.op == Op::Add && a) return path_.plus(right, *a);
  if (range && node.op == Op::Add && b) return path_.plus(left, *b);
  if (range && node.op == Op::Subtract && b && *b != INT64_MIN) return path_.plus(left, -*b);
  path_.use(left);
  path_.use(right);
  if (!range) path_.may_fail();
  return Symbolic::within(range.value_or(ir::Interval{}));
}

Symbolic Executor::conversion(const Node& node) { return convert(peek(node[0]), *node[0].type, *node.type); }

Symbolic Executor::convert(Symbolic value, const ir::Type& from, const ir::Type& to) {
  if (&from == &to) return value;
  if (from.is(Kind::Integer) && to.is(Kind::Integer)) return require(value, to.values);
  if (from.is_scalar() && to.is_dense_optional() && followed_numbers.contains(to.element->bias()))
    return path_.plus(convert(value, from, *to.element), 1 - to.element->bias());
  if (from.is_dense_optional() && to.is_scalar() && followed_numbers.contains(from.element->bias())) {
    value = path_.plus(require(value, {1, INT64_MAX}), from.element->bias() - 1);
    return convert(value, *from.element, to);
  }
  if (const auto member = to.is(Kind::Union) ? member_index(to, &from) : std::nullopt)
    return path_.plus(value, static_cast<int64_t>(to.offsets[*member]));
  if (const auto member = from.is(Kind::Union) ? member_index(from, &to) : std::nullopt)
    return require(path_.plus(value, -static_cast<int64_t>(from.offsets[*member])), to.values);
  path_.use(value);
  if (!from.is(Kind::Nothing) && !(to.is(Kind::Optional) && to.element == &from)) path_.may_fail();
  return any_of(to);
}

/// In a guard, the error gets a path of its own, so that what is tested afterwards can still disable the step.
Symbolic Executor::require(const Symbolic& number, ir::Interval valid) {
  const ir::Interval range = path_.range_of(number);
  if (valid.contains(range)) return number;
  if (!valid.overlaps(range) || (number.origin && !is_in_effect_)) {
    if (!path_.decide(number, valid)) path_.end_as(Path::End::Failed);
    return number;
  }
  path_.may_fail();
  return number.origin ? path_.use(number) : Symbolic::within(range.within(valid));
}

}  // namespace vervet::partial_order
