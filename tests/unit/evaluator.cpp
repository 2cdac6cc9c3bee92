#include "evaluator.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "ir/builder.hpp"
#include "ir/choices.hpp"
#include "ir/unpack.hpp"
#include "ir/variant.hpp"

namespace vervet::test_support {
namespace {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;
__extension__ using Wide = __int128;
using Variables = std::map<const ir::Variable*, Datum>;

/// The step is discarded, or cut.
struct StepEnds {
  Outcome::Kind kind;
};

Datum truth(bool value) { return {value ? 1 : 0}; }

Datum narrow(Wide value) {
  require(value >= INT64_MIN && value <= INT64_MAX);
  return {static_cast<int64_t>(value)};
}

Wide floor_divide(Wide a, Wide b) {
  require(b != 0);
  const Wide quotient = a / b;
  return (b > 0 ? quotient * b > a : quotient * b < a) ? quotient - 1 : quotient;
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
  std::vector<Outcome> attempt(const Node* guard, const ir::Function& function, uint64_t list) {
    for (size_t i = function.parameters.size() - (choice_of(function) != nullptr ? 1 : 0); i-- > 0;) {
      const ir::Type& type = *function.parameters[i]->type;
      variables_[function.parameters[i]] = datum_of(type, value_at_rank(type, list % type.count));
      list /= type.count;
    }
    return outcomes_of([&]() -> Outcome {
      if (guard != nullptr && !is_true(*guard)) return {};
      const Datum result = run_body(function);
      return {Outcome::Taken, state(), result};
    });
  }

 private:
  enum class Flow : uint8_t { On, Break, Return };
  /// Finds a place again each time, because a write may have moved or removed it.
  using Place = std::function<Datum&()>;

  struct Pick {
    int64_t rank = 0;
    int64_t count = 0;
  };

  /// Runs the code again for each way in which its picks can go, depth first. It leaves everything as it was.
  std::vector<Outcome> outcomes_of(const std::function<Outcome()>& run) {
    const Interpreter before = *this;
    std::vector<Outcome> outcomes;
    picks_.clear();
    do {
      picks_made_ = 0;
      try {
        outcomes.push_back(run());
      } catch (const ModelError&) {
        outcomes.push_back({Outcome::Failed});
      } catch (const StepEnds& end) {
        outcomes.push_back({end.kind});
      }
      variables_ = before.variables_;
      flow_ = before.flow_;
      while (!picks_.empty() && ++picks_.back().rank == picks_.back().count) picks_.pop_back();
    } while (!picks_.empty());
    picks_ = before.picks_;
    picks_made_ = before.picks_made_;
    on_yield_ = before.on_yield_;
    return outcomes;
  }

  Datum pick(const Node& node) {
    const int64_t count = node.args.empty() ? static_cast<int64_t>(node.type->count) : value(node[0]).number;
    if (count <= 0) throw StepEnds{Outcome::Discarded};
    if (picks_made_ == picks_.size()) picks_.push_back({0, count});
    const int64_t rank = picks_[picks_made_++].rank;
    return node.args.empty() ? datum_of(*node.type, value_at_rank(*node.type, static_cast<uint64_t>(rank)))
                             : Datum{rank};
  }

  bool completes(const Node& node) {
    if (node.variable != nullptr) variables_[node.variable] = {};
    const std::vector<Outcome> outcomes = outcomes_of([&] {
      value(node[0]);
      return Outcome{Outcome::Taken};
    });
    return std::ranges::any_of(outcomes, [](const Outcome& outcome) { return outcome.kind != Outcome::Discarded; });
  }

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

  Datum on_sets(const Node& node) {
    const Data both = operands(node);
    const Data& left = both[0].items;
    const Data& right = both[1].items;
    if (node.op == Op::Subset) return truth(without(left, right).empty());
    if (node.op == Op::Union) return collection(*node.type, concatenate(both).items);
    if (node.op == Op::Intersection) return collection(*node.type, without(left, without(left, right)));
    require(node.number == 0 || without(right, left).empty());
    return collection(*node.type, without(left, right));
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
      case Op::Union:
      case Op::Intersection:
      case Op::Difference:
      case Op::Subset: return on_sets(node);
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
      case Op::Mark:
      case Op::Chosen: return value(node[0]);
      case Op::Pick: return pick(node);
      case Op::Completes: return truth(completes(node));
      case Op::Discard: throw StepEnds{Outcome::Discarded};
      case Op::Assume: return is_true(node[0]) ? Datum{} : throw StepEnds{Outcome::Cut};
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
      case Op::Sort:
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
    Variables arguments;
    for (size_t i = 0; i < node.args.size(); ++i) {
      const ir::Variable* parameter = node.function->parameters[i];
      if (parameter->storage == ir::Variable::Storage::Reference) {
        references_[parameter] = place(node[i]);
      } else {
        arguments[parameter] = value(node[i]);
      }
    }
    for (const auto& [parameter, argument] : arguments) variables_[parameter] = argument;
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
      if (node.type->list_kind != ir::ListKind::Set || !has(yielded, item)) yielded.push_back(item);
      // An overflow is an error at once, even if a later round would wait.
      if (node.op == Op::Collect && node.type->is(Kind::List) && yielded.size() > node.type->length)
        flow_ = Flow::Return;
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
  /// The picks of this run, as far as they are decided.
  std::vector<Pick> picks_;
  size_t picks_made_ = 0;
  std::function<void(const Datum&)> on_yield_;
};

}  // namespace

PackedState canonical_form(const ir::Model& model, const PackedState& state) {
  return Interpreter(model, state).state();
}

std::vector<Outcome> interpret(const ir::Model& model, const ir::Action& action, uint64_t list,
                               const PackedState& state, const Observer& observer) {
  return Interpreter(model, state, observer).attempt(action.guard, *action.effect, list);
}

Outcome interpret(const ir::Model& model, const ir::Function& function, const PackedState& state) {
  return Interpreter(model, state).attempt(nullptr, function, 0)[0];
}

}  // namespace vervet::test_support
