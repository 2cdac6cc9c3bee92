#include "ir/analysis/bounds.hpp"

#include <algorithm>

namespace vervet::ir {
namespace {

using Kind = Type::Kind;

Interval up_to(uint64_t most) { return {0, static_cast<int64_t>(std::min<uint64_t>(most, INT64_MAX))}; }

class BoundsAnalysis {
 public:
  /// It looks into calls and comprehensions until it has visited `patience` nodes.
  explicit BoundsAnalysis(int patience) : patience_(patience) {}

  Interval bounds(const Node& node, const KnownBounds& known) {
    if (node.type == nullptr || !node.type->required()->is_scalar()) return {};
    patience_ = std::max(0, patience_ - 1);
    const Interval of_type = node.type->required()->values;
    return by_operation(node, known).value_or(of_type).within(of_type);
  }

 private:
  /// Returns nothing where the node's type is all that is known.
  std::optional<Interval> by_operation(const Node& node, const KnownBounds& known) {
    const Op op = node.op;
    if (op == Op::Literal && node.type->is_scalar()) return Interval{node.number, node.number};
    if (op == Op::Read) return known.contains(node.variable) ? known.at(node.variable) : node.variable->bounds;
    if (op == Op::Convert) return converted(node, known);
    if (op == Op::Choose) return bounds(node[1], known).hull(bounds(node[2], known));
    if (op == Op::LetIn) return bounds(node[1], known);
    if (op == Op::Old) return bounds(node[0], known);
    if (op == Op::Length) return up_to(node[0].type->most_elements());
    if (op == Op::Call) return call(node, known);
    if (is_arithmetic(op)) return arithmetic(node, known);
    if (op == Op::Abs) {
      const Interval operand = bounds(node[0], known);
      return Interval{0, operand.low == INT64_MIN ? INT64_MAX : std::max(-operand.low, operand.high)};
    }
    if (patience_ == 0 || (op != Op::Sum && op != Op::Least && op != Op::Greatest)) return std::nullopt;
    KnownBounds inside = known;
    return results(node[0], op == Op::Sum, inside);
  }

  std::optional<Interval> arithmetic(const Node& node, const KnownBounds& known) {
    const Interval left = bounds(node[0], known);
    const Interval right = bounds(node[1], known);
    const auto exact = left.span() == 0 && right.span() == 0 ? calculate(node.op, left.low, right.low) : std::nullopt;
    return exact ? Interval{*exact, *exact} : bound(node.op, left, right);
  }

  std::optional<Interval> converted(const Node& node, const KnownBounds& known) {
    const Type* from = node[0].type->required();
    const Type* to = node.type->required();
    if (from == to || (from->is(Kind::Integer) && to->is(Kind::Integer))) return bounds(node[0], known);
    const std::optional<size_t> member = member_index(*to, from);
    if (!member) return std::nullopt;
    const auto first = static_cast<int64_t>(to->offsets[*member]);
    return bound(Op::Add, bounds(node[0], known), {first, first});
  }

  Interval call(const Node& node, const KnownBounds& known) {
    const Function& callee = *node.function;
    if (patience_ == 0 || callee.body == nullptr) return callee.result_bounds;
    KnownBounds inside;
    for (size_t i = 0; i < node.args.size(); ++i) {
      if (callee.parameters[i]->storage == Variable::Storage::Fixed)
        inside[callee.parameters[i]] = bounds(node[i], known);
    }
    return results(*callee.body, false, inside).value_or(Interval{}).within(callee.result_bounds);
  }

  /// Bounds on what a statement yields or returns, or on the sum of that. Nothing if it does neither.
  std::optional<Interval> results(const Node& statement, bool is_summed, KnownBounds& known) {
    if (statement.op == Op::Yield || statement.op == Op::Return) return bounds(statement[0], known);
    if (statement.op == Op::Let && statement.variable->storage == Variable::Storage::Fixed)
      known[statement.variable] = bounds(statement[0], known);
    if (statement.op == Op::ForRange)
      known[statement.variable] = bounds(statement[0], known).hull(bounds(statement[1], known));
    std::optional<Interval> all;
    for (const Node* part : statement.args) {
      if (part->type != nullptr) continue;
      if (const auto inner = results(*part, is_summed, known)) all = all.value_or(*inner).hull(*inner);
    }
    if (!all || !is_summed || !is_loop(statement.op)) return all;
    return bound(Op::Multiply, *all, up_to(most_rounds(statement, known))).value_or(Interval{});
  }

  static uint64_t most_rounds(const Node& loop, const KnownBounds& known) {
    if (loop.op == Op::ForRange) return saturating_add(known.at(loop.variable).span(), 1);
    if (loop.op == Op::ForType) return loop.variable->type->count;
    return loop.op == Op::ForEach ? loop[0].type->most_elements() : UINT64_MAX;
  }

  int patience_;
};

}  // namespace

Interval bounds_of(const Node& node, const KnownBounds& known) { return BoundsAnalysis(0).bounds(node, known); }

Interval close_bounds_of(const Node& node) {
  constexpr int most_nodes = 1000;
  return BoundsAnalysis(most_nodes).bounds(node, {});
}

}  // namespace vervet::ir
