#include "evaluator.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "ir/builder.hpp"
#include "ir/unpack.hpp"
#include "ir/variant.hpp"

namespace vervet::test_support {
namespace {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;
using Data = std::vector<Datum>;
__extension__ using Wide = __int128;
using Variables = std::map<const ir::Variable*, Datum>;

struct ModelError {};

/// In value order.
Data all_values(const ir::Type& type) {
  Data values;
  for (uint64_t rank = 0; rank < type.count; ++rank) values.push_back(datum_of(type, value_at_rank(type, rank)));
  return values;
}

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

Wide floor_divide(Wide a, Wide b) {
  require(b != 0);
  const Wide quotient = a / b;
  return (b > 0 ? quotient * b > a : quotient * b < a) ? quotient - 1 : quotient;
}

/// Writes a value over zeros, by the rules at the top of ir/type.hpp.
void pack(const ir::Type& type, const Datum& value, Word* words, uint64_t offset) {
  const auto code_of = [](const ir::Type& scalar, const Datum& datum) {
    return static_cast<Word>(datum.number) - static_cast<Word>(scalar.bias());
  };
  if (type.is_scalar()) return set_bits(words, offset, type.bits, code_of(type, value));
  if (type.is_dense_optional())
    return set_bits(words, offset, type.bits, value.items.empty() ? 0 : 1 + code_of(*type.element, value.items[0]));
  if (type.is(Kind::Variant)) {
    set_bits(words, offset, type.header_bits(), static_cast<Word>(value.number));
    return pack(*type.parts[static_cast<size_t>(value.number)], value, words, offset + type.header_bits());
  }
  if (type.is(Kind::Set)) {
    for (const Datum& member : all_values(*type.element))
      set_bits(words, offset++, 1, has(value.items, member) ? 1 : 0);
    return;
  }
  if (type.is(Kind::List) || type.is(Kind::Optional)) {
    set_bits(words, offset, type.header_bits(), value.items.size());
    offset += type.header_bits();
  }
  for (size_t i = 0; i < value.items.size(); ++i) {
    const ir::Type& part = type.is(Kind::Record) ? *type.parts[i] : *type.element;
    pack(part, value.items[i], words, offset);
    offset += part.bits;
  }
}

class Interpreter {
 public:
  Interpreter(const ir::Model& model, const PackedState& state, Observer observer = {})
      : model_(model), observer_(std::move(observer)) {
    for (const ir::Variable* variable : model.state)
      variables_[variable] = datum_of(*variable->type, unpack(*variable->type, state.data(), variable->offset));
  }

  PackedState state() const {
    PackedState words(words_for(model_.state_bits));
    for (const ir::Variable* variable : model_.state)
      pack(*variable->type, variables_.at(variable), words.data(), variable->offset);
    return words;
  }

  /// A null guard always passes.
  Outcome attempt(const Node* guard, const ir::Function& function, uint64_t list) {
    for (size_t i = function.parameters.size(); i-- > 0;) {
      const ir::Type& type = *function.parameters[i]->type;
      variables_[function.parameters[i]] = datum_of(type, value_at_rank(type, list % type.count));
      list /= type.count;
    }
    try {
      if (guard != nullptr && !is_true(*guard)) return {};
      const Datum result = run_body(function);
      return {Outcome::Taken, state(), result};
    } catch (const ModelError&) {
      return {Outcome::Failed};
    }
  }

 private:
  enum class Flow : uint8_t { On, Break, Return };
  /// Finds a place again each time, because a write may have moved or removed it.
  using Place = std::function<Datum&()>;

  Datum value(const Node& node) {
    try {
      Datum result = evaluate(node);
      if (observer_) observer_(node, &result);
      return result;
    } catch (const ModelError&) {
      if (observer_) observer_(node, nullptr);
      throw;
    }
  }

  bool is_true(const Node& node) { return value(node).number != 0; }

  Data operands(const Node& node) {
    Data values;
    for (const Node* argument : node.args) values.push_back(value(*argument));
    return values;
  }

  template <class Operation>
  Datum on_numbers(const Node& node, const Operation& operation) {
    const Data both = operands(node);
    return narrow(operation(Wide{both.front().number}, Wide{both.back().number}));
  }

  template <class Operation>
  Datum on_sets(const Node& node, const Operation& operation) {
    const Data both = operands(node);
    return set_of(*node[0].type,
                  [&](const Datum& item) { return operation(has(both[0].items, item), has(both[1].items, item)); });
  }

  Datum evaluate(const Node& node) {
    const auto holds = [&](const Node* operand) { return is_true(*operand); };
    switch (node.op) {
      case Op::Literal: return datum_of(*node.type, unpack(*node.type, packed_form(node).data()));
      case Op::Read:
      case Op::Index:
      case Op::Field: return place(node)();
      case Op::Convert: return convert(*node[0].type, value(node[0]), *node.type);
      case Op::Payload: return payload(node);
      case Op::IsMember: return truth(is_member(node[0], value(node[0]), node.number));
      case Op::LetIn: let(node); return value(node[1]);
      case Op::Make:
        return node.type->is(Kind::Variant) ? Datum{node.number, operands(node)}
                                            : collection(*node.type, operands(node));
      case Op::Tabulate: return tabulate(node);
      case Op::Not: return truth(!is_true(node[0]));
      case Op::And: return truth(std::ranges::all_of(node.args, holds));
      case Op::Or: return truth(std::ranges::any_of(node.args, holds));
      case Op::Implies: return truth(!is_true(node[0]) || is_true(node[1]));
      case Op::Choose: return value(node[is_true(node[0]) ? 1 : 2]);
      case Op::Equal: return truth(are_equal(node));
      case Op::NotEqual: return truth(!are_equal(node));
      case Op::Less: return on_numbers(node, std::less());
      case Op::LessEqual: return on_numbers(node, std::less_equal());
      case Op::Greater: return on_numbers(node, std::greater());
      case Op::GreaterEqual: return on_numbers(node, std::greater_equal());
      case Op::Add: return on_numbers(node, std::plus());
      case Op::Subtract: return on_numbers(node, std::minus());
      case Op::Multiply: return on_numbers(node, std::multiplies());
      case Op::FloorDivide: return on_numbers(node, floor_divide);
      case Op::FloorModulo: return on_numbers(node, [](Wide a, Wide b) { return a - (floor_divide(a, b) * b); });
      case Op::Minimum: return on_numbers(node, [](Wide a, Wide b) { return std::min(a, b); });
      case Op::Maximum: return on_numbers(node, [](Wide a, Wide b) { return std::max(a, b); });
      case Op::Abs: return on_numbers(node, [](Wide a, Wide) { return a < 0 ? -a : a; });
      case Op::Length: return {std::ssize(value(node[0]).items)};
      case Op::Contains: return contains(operands(node));
      case Op::Union: return on_sets(node, std::logical_or());
      case Op::Intersection: return on_sets(node, std::logical_and());
      case Op::Difference: return on_sets(node, std::greater());
      case Op::Subset: return truth(on_sets(node, std::greater()).items.empty());
      case Op::Concatenate: return concatenate(operands(node));
      case Op::Call: return call(node);
      case Op::Isolated: return isolated(node);
      case Op::All:
      case Op::Any:
      case Op::Sum:
      case Op::Least:
      case Op::Greatest:
      case Op::Collect: return reduce(node);
      case Op::Block: block(node); return {};
      case Op::Let: let(node); return {};
      case Op::Assign:
      case Op::Push:
      case Op::Remove: write(node); return {};
      case Op::If: return value(node[is_true(node[0]) ? 1 : 2]);
      case Op::ForType:
      case Op::ForEach:
      case Op::ForRange:
      case Op::While: loop(node); return {};
      case Op::Break: flow_ = Flow::Break; return {};
      case Op::Return: leave(node); return {};
      case Op::Yield: on_yield_(value(node[0])); return {};
      case Op::Assert: require(is_true(node[0])); return {};
      case Op::Mark: return value(node[0]);
      // Random programs have none of these.
      case Op::Quotient:
      case Op::Remainder:
      case Op::BitAnd:
      case Op::BitOr:
      case Op::BitXor:
      case Op::ShiftLeft:
      case Op::ShiftRight:
      case Op::Occupied:
      case Op::Old:
      case Op::Took:
      case Op::Argument:
      case Op::Result:
      case Op::Trial:
      case Op::Assume:
      case Op::Sort:
      case Op::Discard:
      case Op::Pick:
      case Op::Completes:
      case Op::Chosen:
      case Op::Note: break;
    }
    throw std::logic_error("the test's interpreter does not know this operation");
  }

  static bool is_member(const Node& subject, const Datum& whole, int64_t member) {
    const Datum* present = &whole;
    for (const ir::Type* type = subject.type; type->is(Kind::Optional); type = type->element) {
      if (present->items.empty()) return false;
      present = present->items.data();
    }
    return present->number == member;
  }

  Datum payload(const Node& node) {
    const ir::Type& variant = *node[0].type->required();
    const size_t member = payload_field(variant, node.number).member;
    const Datum whole = value(node[0]);
    if (!is_member(node[0], whole, static_cast<int64_t>(member)))
      return datum_of(*node.type, unpack(*node.type, PackedState(words_for(node.type->bits)).data()));
    return convert(*node[0].type, whole, variant)
        .items[static_cast<size_t>(node.number - first_field_of(variant, member))];
  }

  static size_t position(const ir::Type& type, const Datum& whole, const Datum& index) {
    const Wide from_first = Wide{index.number} - (type.is(Kind::Array) ? type.index->values.low : 0);
    require(from_first >= 0 && from_first < std::ssize(whole.items));
    return static_cast<size_t>(from_first);
  }

  Place place(const Node& node) {
    if (node.op == Op::Read && references_.contains(node.variable)) return references_.at(node.variable);
    if (node.op == Op::Read) return [this, &node]() -> Datum& { return variables_.at(node.variable); };
    if (node.op != Op::Index && node.op != Op::Field && root_of(node) == nullptr)
      return [copy = std::make_shared<Datum>(value(node))]() -> Datum& { return *copy; };
    const Place whole = place(node[0]);
    const Datum index = node.op == Op::Index ? value(node[1]) : Datum{node.number};
    Place part = [whole, index, &node]() -> Datum& { return whole().items[position(*node[0].type, whole(), index)]; };
    part();
    return part;
  }

  void write(const Node& node) {
    const Place target = place(node[0]);
    const Datum operand = value(node[1]);
    Data items = target().items;
    if (node.op == Op::Push) items.push_back(operand);
    if (node.op == Op::Remove)
      items.erase(items.begin() + static_cast<ptrdiff_t>(position(*node[0].type, target(), operand)));
    target() = node.op == Op::Assign ? operand : collection(*node[0].type, items);
  }

  bool are_equal(const Node& node) {
    Data both = operands(node);
    if (node[0].type->is_scalar() != node[1].type->is_scalar()) {
      Datum& bare = both[node[0].type->is_scalar() ? 0 : 1];
      bare = {0, {bare}};
    }
    return both[0] == both[1];
  }

  static Datum contains(const Data& both) { return truth(has(both[0].items, both[1])); }

  static Datum concatenate(Data both) {
    both[0].items.insert(both[0].items.end(), both[1].items.begin(), both[1].items.end());
    return both[0];
  }

  Datum tabulate(const Node& node) {
    Datum array;
    for (const Datum& index : all_values(*node.variable->type)) {
      variables_[node.variable] = index;
      array.items.push_back(value(node[0]));
    }
    return array;
  }

  Datum call(const Node& node) {
    const Data arguments = operands(node);
    for (size_t i = 0; i < arguments.size(); ++i) variables_[node.function->parameters[i]] = arguments[i];
    return run_body(*node.function);
  }

  Datum run_body(const ir::Function& function) {
    value(*function.body);
    const bool has_returned = std::exchange(flow_, Flow::On) == Flow::Return;
    require(has_returned || function.result == nullptr);
    return function.result != nullptr ? returned_ : Datum{};
  }

  void leave(const Node& node) {
    if (!node.args.empty()) returned_ = value(node[0]);
    flow_ = Flow::Return;
  }

  Datum isolated(const Node& node) {
    const PackedState before = state();
    Datum result = value(node[0]);
    require(state() == before);
    return result;
  }

  Datum reduce(const Node& node) {
    Data yielded;
    const auto outer = std::exchange(on_yield_, [&](const Datum& item) {
      yielded.push_back(item);
      if ((node.op == Op::All && item.number == 0) || (node.op == Op::Any && item.number != 0)) flow_ = Flow::Return;
    });
    value(node[0]);
    on_yield_ = outer;
    const bool was_decided = std::exchange(flow_, Flow::On) == Flow::Return;
    if (node.op == Op::All || node.op == Op::Any) return truth(was_decided == (node.op == Op::Any));
    if (node.op == Op::Collect) return collection(*node.type, yielded);
    if (node.op == Op::Sum) {
      Datum total;
      for (const Datum& item : yielded) total = narrow(Wide{total.number} + item.number);
      return total;
    }
    require(!yielded.empty());
    const auto [least, greatest] = std::ranges::minmax(yielded, {}, &Datum::number);
    return node.op == Op::Least ? least : greatest;
  }

  void block(const Node& node) {
    for (size_t i = 0; i < node.args.size() && flow_ == Flow::On; ++i) value(node[i]);
  }

  void let(const Node& node) {
    if (node.variable->storage == ir::Variable::Storage::Reference) {
      references_[node.variable] = place(node[0]);
    } else {
      variables_[node.variable] = value(node[0]);
    }
  }

  Data domain_of(const Node& loop) {
    Data domain;
    if (loop.op == Op::ForRange) {
      const Wide first = value(loop[0]).number;
      const Wide last = value(loop[1]).number;
      const Wide step = value(loop[2]).number;
      for (Wide i = first; step > 0 ? i <= last : i >= last; i += step) domain.push_back(narrow(i));
      return domain;
    }
    domain = loop.op == Op::ForType ? all_values(*loop.variable->type) : value(loop[0]).items;
    if (loop.number != 0) std::ranges::reverse(domain);
    return domain;
  }

  void loop(const Node& node) {
    if (node.op == Op::While) {
      while (flow_ == Flow::On && is_true(node[0])) value(node[1]);
    } else {
      for (const Datum& element : domain_of(node)) {
        variables_[node.variable] = element;
        value(*node.args.back());
        if (flow_ != Flow::On) break;
      }
    }
    if (flow_ == Flow::Break) flow_ = Flow::On;
  }

  const ir::Model& model_;
  Observer observer_;
  Variables variables_;
  std::map<const ir::Variable*, Place> references_;
  Flow flow_ = Flow::On;
  Datum returned_;
  std::function<void(const Datum&)> on_yield_;
};

}  // namespace

Datum datum_of(const ir::Type& type, const Value& value) {
  if (type.is(Kind::Optional))
    return value.kind == Value::Kind::None ? Datum{} : Datum{0, {datum_of(*type.element, value)}};
  if (type.is(Kind::Enum)) return {std::ranges::find(type.names, value.text) - type.names.begin()};
  if (type.is(Kind::Variant)) {
    const Value& fields = value.kind == Value::Kind::Name ? value : value.items[0];
    const int64_t member = std::ranges::find(type.names, fields.text) - type.names.begin();
    return {member, datum_of(*type.parts[static_cast<size_t>(member)], fields).items};
  }
  Datum datum{type.is_scalar() ? value.number : 0};
  for (const Value& item : value.items)
    datum.items.push_back(datum_of(type.is(Kind::Record) ? *type.parts[datum.items.size()] : *type.element, item));
  return datum;
}

PackedState canonical_form(const ir::Model& model, const PackedState& state) {
  return Interpreter(model, state).state();
}

Outcome interpret(const ir::Model& model, const ir::Action& action, uint64_t list, const PackedState& state,
                  const Observer& observer) {
  return Interpreter(model, state, observer).attempt(action.guard, *action.effect, list);
}

Outcome interpret(const ir::Model& model, const ir::Function& function, const PackedState& state) {
  return Interpreter(model, state).attempt(nullptr, function, 0);
}

}  // namespace vervet::test_support
