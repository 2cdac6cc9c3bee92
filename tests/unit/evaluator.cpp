#include "evaluator.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "ir/builder.hpp"
#include "ir/unpack.hpp"

namespace vervet::test_support {
namespace {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;
using Data = std::vector<Datum>;
__extension__ using Wide = __int128;

void require(bool condition) {
  if (!condition) throw ModelError();
}

Datum truth(bool value) { return {value ? 1 : 0}; }

Datum narrow(Wide value) {
  require(value >= INT64_MIN && value <= INT64_MAX);
  return {static_cast<int64_t>(value)};
}

bool has(const Data& items, const Datum& item) { return std::ranges::find(items, item) != items.end(); }

Datum set_of(const ir::Type& type, const std::function<bool(const Datum&)>& is_member) {
  Datum set;
  if (!type.element->is(Kind::Nothing))
    std::ranges::copy_if(all_values(*type.element), std::back_inserter(set.items), is_member);
  return set;
}

Datum collection(const ir::Type& type, const Data& items) {
  if (type.is(Kind::Set)) return set_of(type, [&](const Datum& item) { return has(items, item); });
  require(!type.is(Kind::List) || items.size() <= type.length);
  return {0, items};
}

Datum convert(const ir::Type& from, const Datum& value, const ir::Type& to) {
  if (&from == &to) return value;
  if (from.is(Kind::Optional) && !to.is(Kind::Optional)) {
    require(!value.items.empty());
    return convert(*from.element, value.items[0], to);
  }
  if (to.is(Kind::Optional) && !from.is(Kind::Optional)) return {0, {convert(from, value, *to.element)}};
  if (to.is_scalar()) {
    require(to.values.contains(value.number));
    return value;
  }
  Data items;
  for (const Datum& item : value.items) items.push_back(convert(*from.element, item, *to.element));
  return collection(to, items);
}

Datum arithmetic(Op op, Wide a, Wide b) {
  if (op == Op::FloorDivide || op == Op::FloorModulo) {
    require(b != 0);
    Wide quotient = a / b;
    if (b > 0 ? quotient * b > a : quotient * b < a) --quotient;
    return narrow(op == Op::FloorDivide ? quotient : a - (quotient * b));
  }
  return narrow(op == Op::Add        ? a + b
                : op == Op::Subtract ? a - b
                : op == Op::Multiply ? a * b
                : op == Op::Minimum  ? std::min(a, b)
                                     : std::max(a, b));
}

class Interpreter {
 public:
  explicit Interpreter(Variables& variables) : variables_(variables) {}

  Datum call(const ir::Function& function) {
    const bool returned = run(*function.body) == Flow::Return;
    require(returned || function.result == nullptr);
    return returned_;
  }

  Datum value(const Node& node) {
    if (is_reduction(node.op)) return reduce(node);
    const auto is_true = [&](const Node* operand) { return value(*operand).number != 0; };
    switch (node.op) {
      case Op::Literal: return datum_of(*node.type, unpack(*node.type, packed_form(node).data()));
      case Op::Read: return variables_.at(node.variable);
      case Op::And: return truth(std::ranges::all_of(node.args, is_true));
      case Op::Or: return truth(std::ranges::any_of(node.args, is_true));
      case Op::Implies: return truth(!is_true(node.args[0]) || is_true(node.args[1]));
      case Op::Choose: return value(node[is_true(node.args[0]) ? 1 : 2]);
      case Op::Tabulate: {
        Datum array;
        for (const Datum& index : all_values(*node.variable->type)) {
          variables_[node.variable] = index;
          array.items.push_back(value(node[0]));
        }
        return array;
      }
      default: break;
    }
    Data operands;
    for (const Node* argument : node.args) operands.push_back(value(*argument));
    return apply(node, operands);
  }

 private:
  enum class Flow : uint8_t { On, Break, Return };

  static size_t position(const ir::Type& type, const Datum& whole, const Datum& index) {
    const Wide from_first = Wide{index.number} - (type.is(Kind::Array) ? type.index->values.low : 0);
    require(from_first >= 0 && from_first < std::ssize(whole.items));
    return static_cast<size_t>(from_first);
  }

  Datum apply(const Node& node, Data& operands) {
    if (node.op == Op::Make) return collection(*node.type, operands);
    if (node.op == Op::Call) {
      for (size_t i = 0; i < operands.size(); ++i) variables_[node.function->parameters[i]] = operands[i];
      return Interpreter(variables_).call(*node.function);
    }
    Datum a = operands.front();
    Datum b = operands.back();
    if (is_arithmetic(node.op)) return arithmetic(node.op, a.number, b.number);
    if (is_comparison(node.op) && node[0].type->is_scalar() != node[1].type->is_scalar()) {
      Datum& bare = node[0].type->is_scalar() ? a : b;
      bare = {0, {bare}};
    }
    switch (node.op) {
      case Op::Index: return a.items[position(*node[0].type, a, b)];
      case Op::Field: return a.items[static_cast<size_t>(node.number)];
      case Op::Convert: return convert(*node[0].type, a, *node.type);
      case Op::Not: return truth(a.number == 0);
      case Op::Equal: return truth(a == b);
      case Op::NotEqual: return truth(a != b);
      case Op::Less: return truth(a.number < b.number);
      case Op::LessEqual: return truth(a.number <= b.number);
      case Op::Greater: return truth(a.number > b.number);
      case Op::GreaterEqual: return truth(a.number >= b.number);
      case Op::Abs: return narrow(a.number < 0 ? -Wide{a.number} : a.number);
      case Op::Length: return {std::ssize(a.items)};
      case Op::Contains: return truth(has(a.items, b));
      case Op::Subset:
        return truth(std::ranges::all_of(a.items, [&](const Datum& item) { return has(b.items, item); }));
      case Op::Union:
        return set_of(*node.type, [&](const Datum& item) { return has(a.items, item) || has(b.items, item); });
      case Op::Intersection:
        return set_of(*node.type, [&](const Datum& item) { return has(a.items, item) && has(b.items, item); });
      case Op::Difference:
        return set_of(*node.type, [&](const Datum& item) { return has(a.items, item) && !has(b.items, item); });
      case Op::Concatenate: a.items.insert(a.items.end(), b.items.begin(), b.items.end()); return a;
      default: throw std::logic_error("the test's interpreter does not know this operation");
    }
  }

  Datum reduce(const Node& node) {
    Data yielded;
    Interpreter inner(variables_);
    inner.on_yield_ = [&](const Datum& item) {
      yielded.push_back(item);
      return (node.op == Op::All && item.number == 0) || (node.op == Op::Any && item.number != 0);
    };
    const bool was_decided = inner.run(node[0]) == Flow::Return;
    if (node.op == Op::All || node.op == Op::Any) return truth(was_decided == (node.op == Op::Any));
    if (node.op == Op::Collect) return collection(*node.type, yielded);
    require(node.op == Op::Sum || !yielded.empty());
    Datum total = node.op == Op::Sum ? Datum{} : yielded[0];
    for (const Datum& item : yielded)
      total = arithmetic(node.op == Op::Sum     ? Op::Add
                         : node.op == Op::Least ? Op::Minimum
                                                : Op::Maximum,
                         total.number, item.number);
    return total;
  }

  /// A way to find the place again, because assigning may move what holds it.
  std::function<Datum&()> place(const Node& node) {
    if (node.op == Op::Read) return [this, &node]() -> Datum& { return variables_.at(node.variable); };
    const auto whole = place(node[0]);
    require(node.op != Op::Convert || !whole().items.empty());
    const Datum index = node.op == Op::Index ? value(node[1]) : Datum{};
    const size_t part =
        node.op == Op::Index ? position(*node[0].type, whole(), index) : static_cast<size_t>(node.number);
    return [whole, part]() -> Datum& { return whole().items.at(part); };
  }

  Flow loop(const Node& node) {
    Data domain = node.op == Op::ForType   ? all_values(*node.variable->type)
                  : node.op == Op::ForEach ? value(node[0]).items
                                           : Data();
    if (node.op == Op::ForRange) {
      const Wide first = value(node[0]).number;
      const Wide last = value(node[1]).number;
      const Wide step = value(node[2]).number;
      for (Wide i = first; step > 0 ? i <= last : i >= last; i += step) domain.push_back(narrow(i));
    } else if (node.number != 0) {
      std::ranges::reverse(domain);
    }
    for (size_t i = 0; node.op == Op::While ? value(node[0]).number != 0 : i < domain.size(); ++i) {
      if (node.op != Op::While) variables_[node.variable] = domain[i];
      if (const Flow flow = run(*node.args.back()); flow != Flow::On) return flow == Flow::Break ? Flow::On : flow;
    }
    return Flow::On;
  }

  Flow run(const Node& node) {
    if (is_loop(node.op)) return loop(node);
    switch (node.op) {
      case Op::Block:
        for (const Node* part : node.args) {
          if (const Flow flow = run(*part); flow != Flow::On) return flow;
        }
        break;
      case Op::Let: variables_[node.variable] = value(node[0]); break;
      case Op::If: return run(node[value(node[0]).number != 0 ? 1 : 2]);
      case Op::Break: return Flow::Break;
      case Op::Return: returned_ = node.args.empty() ? Datum{} : value(node[0]); return Flow::Return;
      case Op::Yield: return on_yield_(value(node[0])) ? Flow::Return : Flow::On;
      case Op::Assert: require(value(node[0]).number != 0); break;
      case Op::Discard: throw Discarded();
      case Op::Assign:
      case Op::Push:
      case Op::Remove: change(node); break;
      default: value(node);
    }
    return Flow::On;
  }

  void change(const Node& node) {
    const auto target = place(node[0]);
    const Datum operand = value(node[1]);
    Data items = target().items;
    if (node.op == Op::Push) items.push_back(operand);
    if (node.op == Op::Remove)
      items.erase(items.begin() + static_cast<ptrdiff_t>(position(*node[0].type, target(), operand)));
    target() = node.op == Op::Assign ? operand : collection(*node[0].type, items);
  }

  Variables& variables_;
  Datum returned_;
  std::function<bool(const Datum&)> on_yield_;
};

}  // namespace

Data all_values(const ir::Type& type) {
  Data values;
  for (uint64_t rank = 0; rank < type.count; ++rank) values.push_back(datum_of(type, value_at_rank(type, rank)));
  return values;
}

Datum datum_of(const ir::Type& type, const Value& value) {
  if (type.is(Kind::Optional))
    return value.kind == Value::Kind::None ? Datum{} : Datum{0, {datum_of(*type.element, value)}};
  if (type.is(Kind::Enum)) return {std::ranges::find(type.names, value.text) - type.names.begin()};
  Datum datum{type.is_scalar() ? value.number : 0};
  for (const Value& item : value.items)
    datum.items.push_back(datum_of(type.is(Kind::Record) ? *type.parts[datum.items.size()] : *type.element, item));
  return datum;
}

Datum evaluate(const Node& node, Variables& variables) { return Interpreter(variables).value(node); }

Datum run_body(const ir::Function& function, Variables& variables) { return Interpreter(variables).call(function); }

}  // namespace vervet::test_support
