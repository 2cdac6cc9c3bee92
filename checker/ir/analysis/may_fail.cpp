#include "ir/analysis/may_fail.hpp"

#include <algorithm>

#include "ir/analysis/bounds.hpp"

namespace vervet::ir {
namespace {

bool always_converts(const Type& from, Interval values, const Type& to) {
  if (&from == &to || from.is(Type::Kind::Nothing)) return true;
  if (to.is(Type::Kind::Optional)) return always_converts(*from.required(), values, *to.element);
  if (from.is(Type::Kind::List) && to.is(Type::Kind::List))
    return from.element == to.element && from.length <= to.length;
  if (from.is(Type::Kind::Integer)) return to.values.contains(values);
  return to.is(Type::Kind::Union) && member_index(to, &from);
}

bool is_always_a_position(const Node& node) {
  const Type& whole = *node[0].type;
  if (node[1].has_effects) return false;
  if (whole.is(Type::Kind::Array)) return whole.index->values.contains(bounds_of(node[1]));
  const Interval slots{0, static_cast<int64_t>(whole.length) - 1};
  return whole.is(Type::Kind::Multiset) && node.number == 0 && slots.contains(bounds_of(node[1]));
}

/// Whether an operation that can be an error never is with these operands. One that is not listed here may be.
bool is_proved_safe(const Node& node) {
  const Op op = node.op;
  if (is_division(op) && bounds_of(node[1]).contains(0)) return false;
  if (is_arithmetic(op)) return bound(op, bounds_of(node[0]), bounds_of(node[1])).has_value();
  if (op == Op::Abs) return bounds_of(node[0]).low > INT64_MIN;
  if (op == Op::Convert) return always_converts(*node[0].type, bounds_of(node[0]), *node.type);
  if (op == Op::Index || op == Op::Occupied) return is_always_a_position(node);
  if (op == Op::Collect) return node.type->is(Type::Kind::Set);
  if (op == Op::Difference) return node.number == 0;
  if (op == Op::Push) return node.number != 0 && root_of(node[0])->storage != Variable::Storage::Reference;
  if (op == Op::ForRange) return !bounds_of(node[2]).contains(0);
  if (op == Op::Call) return !node.function->may_fail;
  // What a reference stands for may have been removed since it was bound.
  return op == Op::Assign && root_of(node[0])->storage != Variable::Storage::Reference;
}

}  // namespace

bool may_be_an_error(const Node& node) {
  if (node.op == Op::Completes) return false;
  if (node.op == Op::Call && node.function->may_discard && !node.function->recursive) {
    if (node.function->result != nullptr || may_be_an_error(*node.function->body)) return true;
  } else if (node.op != Op::Discard && node.op != Op::Pick) {
    if (traits(node.op).fails == OpTraits::Fails::Possibly && !is_proved_safe(node)) return true;
  }
  return std::ranges::any_of(node.args, [](const Node* argument) { return may_be_an_error(*argument); });
}

bool may_fail(const Node& node) {
  if (node.op == Op::Completes) return false;
  if (traits(node.op).fails == OpTraits::Fails::Possibly && !is_proved_safe(node)) return true;
  return std::ranges::any_of(node.args, [](const Node* argument) { return may_fail(*argument); });
}

}  // namespace vervet::ir
