// Bounds that look into calls and comprehensions, for sizing a set of integers whose type nothing states.
#include "frontend/vet/lowering.hpp"

namespace vervet::vet {
namespace {

using ir::Interval;

class Sizer {
 public:
  Interval bounds(const Node& node) {
    const Interval plain = bounds_of(node);
    if (!node.type->is(Type::Kind::Integer) || ++work_ > most_work) return plain;
    if (is_arithmetic(node.op)) return bound(node.op, bounds(node[0]), bounds(node[1])).value_or(plain);
    switch (node.op) {
      case Op::Read: return known_.contains(node.variable) ? known_[node.variable] : plain;
      case Op::Convert: return bounds(node[0]).within(plain);
      case Op::Choose: return bounds(node[1]).hull(bounds(node[2]));
      case Op::Abs: {
        const Interval operand = bounds(node[0]);
        return operand.hull(bound(Op::Subtract, {0, 0}, operand).value_or(plain)).within(plain);
      }
      case Op::Least:
      case Op::Greatest: return results(node[0], false).value_or(plain);
      case Op::Sum: return results(node[0], true).value_or(plain);
      case Op::Call:
        for (size_t i = 0; i < node.args.size(); ++i) known_[node.function->parameters[i]] = bounds(node[i]);
        return results(*node.function->body, false).value_or(plain).within(plain);
      default: return plain;
    }
  }

 private:
  static constexpr int most_work = 1000;

  /// Of what a statement yields or returns, or of the sum of that. Nothing if it has none.
  std::optional<Interval> results(const Node& statement, bool summed) {
    if (statement.op == Op::Yield || statement.op == Op::Return) return bounds(statement[0]);
    if (statement.op == Op::Let && statement.variable->storage == Variable::Storage::Fixed)
      known_[statement.variable] = bounds(statement[0]);
    if (statement.op == Op::ForRange) known_[statement.variable] = bounds(statement[0]).hull(bounds(statement[1]));
    std::optional<Interval> all;
    for (const Node* part : statement.args) {
      if (const auto inner = part->type == nullptr && part->op != Op::Call ? results(*part, summed) : std::nullopt)
        all = all.value_or(*inner).hull(*inner);
    }
    if (!all || !summed || !is_loop(statement.op)) return all;
    const uint64_t rounds =
        statement.op == Op::ForRange ? ir::saturating_add(known_[statement.variable].span(), 1)
        : statement.op == Op::ForType
            ? statement.variable->type->count
            : std::max(statement[0].type->length, statement[0].type->is(Type::Kind::Set) ? statement[0].type->bits : 0);
    return bound(Op::Multiply, *all, {0, static_cast<int64_t>(std::min<uint64_t>(rounds, INT64_MAX))})
        .value_or(Interval{});
  }

  std::map<const Variable*, Interval> known_;
  int work_ = 0;
};

}  // namespace

Interval close_bounds(const Node& value) { return Sizer().bounds(value); }

}  // namespace vervet::vet
