#include "ir/analysis/updates.hpp"

#include "ir/analysis/may_fail.hpp"

namespace vervet::ir {
namespace {

using Mode = Access::Mode;

/// Returns Write for an operation whose order may matter.
Mode mode_of(Op op, const Type& target, const Node& operand) {
  if (op == Op::Add || op == Op::Subtract) {
    // A total that only grows leaves its range in every order, or in none.
    const Interval values = bounds_of(operand);
    if (values.low < 0 && values.high > 0) return target.is_unbounded() ? Mode::Add : Mode::Write;
    return (values.low >= 0) == (op == Op::Add) ? Mode::Increase : Mode::Decrease;
  }
  if (op == Op::Maximum || (op == Op::Or && !may_fail(operand))) return Mode::Raise;
  if (op == Op::Minimum || (op == Op::And && !may_fail(operand))) return Mode::Lower;
  if (op == Op::Union) return Mode::Insert;
  // On a bag, an intersection and a difference do not commute.
  if (op == Op::Intersection && target.is_bag()) return Mode::Lower;
  return op == Op::Intersection || op == Op::Difference ? Mode::Erase : Mode::Write;
}

std::optional<Update> as_operation(const Node& assignment) {
  const Node& value = unconverted(assignment[1]);
  const auto is_target = [&](size_t i) { return are_same(unconverted(value[i]), assignment[0]); };
  if (value.args.size() != 2) return std::nullopt;
  const bool commutes =
      value.op != Op::Subtract && value.op != Op::Difference && value.op != Op::And && value.op != Op::Or;
  if (!is_target(0) && !(commutes && is_target(1))) return std::nullopt;
  const Node& operand = value[is_target(0) ? 1 : 0];
  const Mode mode = mode_of(value.op, *assignment[0].type, operand);
  if (mode == Mode::Write) return std::nullopt;
  // A member of a sorted list has no bits of its own.
  const bool is_one_element = !assignment[0].type->required()->is_sorted() && value.op != Op::Intersection &&
                              operand.op == Op::Make && operand.args.size() == 1;
  return Update{assignment, is_one_element ? operand[0] : operand, mode, is_one_element};
}

std::optional<Update> as_extreme(const Node& branch) {
  const Node& test = branch[0];
  const Node* then = branch.args[1];
  while (then->op == Op::Block && then->args.size() == 1) then = then->args[0];
  if (!is_ordering(test.op) || then->op != Op::Assign) return std::nullopt;
  if (branch[2].op != Op::Block || !branch[2].args.empty()) return std::nullopt;
  const bool asks_if_less = test.op == Op::Less || test.op == Op::LessEqual;
  for (const size_t target : {0U, 1U}) {
    const Node& rival = test[1 - target];
    if (are_same(unconverted(test[target]), (*then)[0]) && are_same(unconverted(rival), unconverted((*then)[1])))
      return Update{*then, rival, asks_if_less == (target == 0) ? Mode::Raise : Mode::Lower};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Update> as_update(const Node& statement) {
  if (statement.has_effects) return std::nullopt;
  if (statement.op == Op::Assign) return as_operation(statement);
  return statement.op == Op::If ? as_extreme(statement) : std::nullopt;
}

}  // namespace vervet::ir
