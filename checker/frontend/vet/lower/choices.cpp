// The domains of `choose`, and of parameters such as `m in net`. Each distinct value must be reached in exactly one
// way. A type or a set of bits is gone through by value. A list is gone through by slot, so that the cost does not
// depend on the type of its elements, and only the first slot with a value counts.
#include "ir/choices.hpp"

#include <algorithm>

#include "frontend/vet/lower/lower.hpp"
#include "ir/limits.hpp"
#include "ir/rewrite.hpp"

namespace vervet::vet {
namespace {

/// An integer as the sum of `base`, which may be null, and a number within `offset`.
struct OffsetForm {
  const Node* base = nullptr;
  ir::Interval offset{0, 0};
};

OffsetForm offset_form(const Node& written) {
  const Node& node = unconverted(written);
  if (node.op != Op::Add && node.op != Op::Subtract) return {&node};
  const OffsetForm left = offset_form(node[0]);
  const auto offset = bound(node.op, left.offset, close_bounds_of(node[1]));
  return offset ? OffsetForm{left.base, *offset} : OffsetForm{&node};
}

/// A bound on the number of values from `first` to `last`. A window such as `base..base + 2` has few, wherever it lies.
uint64_t most_values(const Node& first, const Node& last) {
  auto distance = bound(Op::Subtract, close_bounds_of(last), close_bounds_of(first));
  const OffsetForm from = offset_form(first);
  const OffsetForm to = offset_form(last);
  if (!first.has_effects && !last.has_effects && are_same(*from.base, *to.base)) {
    const auto narrower = bound(Op::Subtract, to.offset, from.offset);
    if (narrower && (!distance || narrower->high < distance->high)) distance = narrower;
  }
  return distance ? static_cast<uint64_t>(std::max<int64_t>(distance->high, 0)) + 1 : UINT64_MAX;
}

/// A domain whose values have positions. The nodes that are made here have no text, so they are never mutated.
class Slots {
 public:
  /// `operands` are a list, a set of bits, or the ends of a range.
  Slots(ir::Builder& build, Nodes operands, uint64_t most)
      : build_(build), operands_(std::move(operands)), most_(most) {}

  const Type* type() const {
    const uint64_t slots = std::clamp<uint64_t>(most_, 1, ir::limits::argument_lists + 1);
    return build_.types().range({0, static_cast<int64_t>(slots - 1)});
  }

  const Node* count() const {
    if (!is_range()) return build_.make(Op::Length, build_.types().integer(), {}, operands_);
    return sum(Op::Add, sum(Op::Subtract, operands_[1], operands_[0]), build_.integer(1));
  }

  const Node* value_at(const Node* slot) const {
    if (is_range()) return sum(Op::Add, operands_[0], slot);
    if (operands_[0]->type->is(Type::Kind::Set)) return build_.call(nth_member(), {}, {operands_[0], slot});
    return build_.make(Op::Index, operands_[0]->type->element, {}, {operands_[0], slot});
  }

  /// Whether no earlier slot has the same value.
  const Node* is_first(const Node* slot) const {
    const Type& whole = *operands_[0]->type;
    if (is_range() || most_ <= 1 || (whole.is_unordered() && !whole.is_bag())) return build_.boolean(true);
    const auto differs_from = [&](const Node* other) {
      return build_.equality(Op::NotEqual, {}, value_at(other), value_at(slot));
    };
    const Node* previous = sum(Op::Subtract, slot, build_.integer(1));
    const Node* is_lowest = build_.test(Op::Equal, {}, {slot, build_.integer(0)});
    if (whole.is_bag()) return build_.test(Op::Or, {}, {is_lowest, differs_from(previous)});
    Variable* earlier = build_.variable("earlier", build_.types().integer(), {});
    earlier->bounds = type()->values;
    const Nodes loop{build_.integer(0), previous, build_.integer(1),
                     build_.statement(Op::Yield, {}, {differs_from(build_.read(earlier, {}))})};
    return build_.test(Op::All, {}, {build_.binding(Op::ForRange, earlier, {}, loop)});
  }

 private:
  const ir::Function* nth_member() const {
    const Variable* set = build_.variable("set", operands_[0]->type, {});
    const Variable* slot = build_.variable("slot", type(), {});
    const Variable* member = build_.variable("member", set->type->element, {});
    const Variable* passed = build_.variable("passed", build_.types().integer(), {}, Variable::Storage::Mutable);
    const Node* is_there = build_.test(Op::Equal, {}, {build_.read(passed, {}), build_.read(slot, {})});
    const Node* round =
        build_.block({build_.when(is_there, build_.statement(Op::Return, {}, {build_.read(member, {})})),
                      build_.assign(passed, sum(Op::Add, build_.read(passed, {}), build_.integer(1)))});
    ir::Function* function = build_.function("member", operands_[0]->span, {set, slot});
    function->result = member->type;
    define(*function, build_.block({build_.binding(Op::Let, passed, {}, {build_.integer(0)}),
                                    build_.binding(Op::ForEach, member, {}, {build_.read(set, {}), round})}));
    return function;
  }

  bool is_range() const { return operands_.size() == 2; }
  const Node* sum(Op op, const Node* left, const Node* right) const { return build_.arithmetic(op, {}, left, right); }

  ir::Builder& build_;
  Nodes operands_;
  uint64_t most_;
};

/// An array's elements as a list or, where the order of its indices means nothing, as a set.
const Node* as_set_or_list(ir::Builder& build, const Node* collection) {
  const Type& array = *collection->type;
  if (!array.is(Type::Kind::Array)) return collection;
  const uint64_t largest_set = array.index->has_symmetry ? ir::limits::set_values : array.length;
  const bool is_set = array.element->count <= std::min(largest_set, ir::limits::set_values);
  const ir::ListKind kind = array.index->has_symmetry ? ir::ListKind::Set : ir::ListKind::Plain;
  const Type* type = is_set ? build.types().set(array.element) : build.types().list(array.length, array.element, kind);
  const Variable* each = build.variable("element", array.element, collection->span);
  const Node* body = build.statement(Op::Yield, {}, {build.read(each, {})});
  return build.make(Op::Collect, type, {}, {build.binding(Op::ForEach, each, collection->span, {collection, body})});
}

/// What a Loop goes through: a type if there are no operands, else a set of bits, a list, or the ends of a range.
struct ChoiceDomain {
  ChoiceDomain(Lowering& lowering, const Term& loop) {
    for (const Term* operand : loop.operands) operands.push_back(lowering.lower(*operand));
    if (loop.op == Op::ForEach) operands[0] = as_set_or_list(lowering.build(), operands[0]);
    if (loop.op == Op::ForRange) {
      slots = most_values(*operands[0], *operands[1]);
      lowering.build().model().choice_ranges.emplace_back(operands[0]->span, operands[1]->span);
    }
    if (loop.op == Op::ForEach && operands[0]->type->is(Type::Kind::List)) slots = operands[0]->type->length;
    // A parameter that is its own value is simpler, where it costs no more.
    if (loop.op == Op::ForRange && loop.variable->type->count <= std::min(*slots, ir::limits::argument_lists))
      slots.reset();
  }

  /// For a domain without slots.
  const Node* contains(ir::Builder& build, const Node* value) const {
    if (operands.empty()) return build.boolean(true);
    if (operands.size() == 1) return build.test(Op::Contains, {}, {operands[0], value});
    return build.test(
        Op::And, {},
        {build.test(Op::GreaterEqual, {}, {value, operands[0]}), build.test(Op::LessEqual, {}, {value, operands[1]})});
  }

  Nodes operands;
  /// The most slots that it has, unless it is gone through by value.
  std::optional<uint64_t> slots;
};

}  // namespace

const Node* Lowering::choice(const Term& term) {
  const Variable* variable = term[0].variable;
  ChoiceDomain domain(*this, term[0]);
  // A pick by slot stops after the last member. That pays for a large set of bits, but gives its members an order.
  constexpr uint64_t few_values = 64;
  const Type* whole = term[0].op == Op::ForEach ? domain.operands[0]->type : nullptr;
  if (whole != nullptr && whole->is(Type::Kind::Set) && whole->bits > few_values && !whole->has_symmetry)
    domain.slots = whole->bits;
  Nodes steps;
  const auto let = [&](const Variable* name, const Node* value) {
    steps.push_back(build_.binding(Op::Let, name, term.span, {value}));
    return build_.read(name, {});
  };
  const auto held = [&](const Node* value) {
    Variable* copy = build_.variable(variable->name, value->type, value->span);
    copy->bounds = bounds_of(*value);
    return let(copy, value);
  };
  const auto wait_for = [&](const Node* condition) {
    if (!condition->is_literal() || condition->number == 0) steps.push_back(ir::wait_for(build_, condition));
  };
  const bool has_effects = std::ranges::any_of(domain.operands, &Node::has_effects);
  for (const Node*& operand : domain.operands) {
    if (!operand->is_literal() && (has_effects || root_of(*operand) == nullptr)) operand = held(operand);
  }
  if (domain.slots) {
    const Slots slots(build_, domain.operands, *domain.slots);
    const Type* positions = *domain.slots > ir::limits::argument_lists ? build_.types().integer() : slots.type();
    const Node* slot = held(build_.make(Op::Pick, positions, term.span, {slots.count()}));
    wait_for(slots.is_first(slot));
    let(variable, build_.convert(slots.value_at(slot), variable->type));
  } else {
    wait_for(domain.contains(build_, let(variable, build_.make(Op::Pick, variable->type, term.span))));
  }
  if (term.operands.size() > 1) wait_for(lower(term[1]));
  steps.push_back(build_.with_text(Op::Chosen, term.span, variable->name, {build_.read(variable, {})}));
  return build_.statement(Op::Block, term.span, std::move(steps));
}

ir::Action Lowering::with_domains(ir::Action action) {
  const ir::Function& written = *action.effect;
  std::vector<const Variable*> parameters = written.parameters;
  std::vector<const Variable*> replaced;
  Nodes members;
  Nodes conditions;
  Nodes steps;
  const auto by_slots = [&](const Node* node) { return substitute(build_.model(), *node, replaced, members); };
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Variable* parameter = parameters[i];
    if (!program_.domains.contains(parameter)) continue;
    ChoiceDomain domain(*this, *program_.domains.at(parameter));
    for (const Node*& operand : domain.operands) operand = by_slots(operand);
    if (!domain.slots) {
      conditions.push_back(domain.contains(build_, build_.read(parameter, {})));
      continue;
    }
    const Slots slots(build_, domain.operands, *domain.slots);
    Variable* position = build_.variable(parameter->name, slots.type(), parameter->span);
    position->observed = parameter->observed;
    parameters[i] = position;
    const Node* slot = build_.read(position, {});
    conditions.push_back(build_.test(Op::Less, {}, {slot, slots.count()}));
    conditions.push_back(slots.is_first(slot));
    replaced.push_back(parameter);
    members.push_back(build_.convert(slots.value_at(slot), parameter->type));
    steps.push_back(build_.binding(Op::Let, parameter, parameter->span, {members.back()}));
    action.members.resize(parameters.size());
    action.members[i] = members.back();
  }
  if (conditions.empty()) return action;
  const Node* in_domains = build_.test(Op::And, {}, std::move(conditions));
  action.guard = build_.test(Op::And, {}, {in_domains, by_slots(action.guard)});
  if (members.empty()) return action;
  action.names_members = in_domains;
  ir::Function* effect = build_.function(written.name, written.span, std::move(parameters));
  effect->result = written.result;
  steps.push_back(written.body);
  define(*effect, build_.statement(Op::Block, written.body->span, std::move(steps)));
  action.effect = effect;
  return action;
}

}  // namespace vervet::vet
