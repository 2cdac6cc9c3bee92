// Places, and the statements that write to them.
#include <utility>

#include "reduction/partial_order/executor.hpp"

namespace vervet::partial_order {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;
using Storage = ir::Variable::Storage;

bool Executor::is_place(const Node& node) {
  if (node.op != Op::Convert)
    return node.op == Op::Literal || node.op == Op::Read || node.op == Op::Index || node.op == Op::Field;
  const ir::Type& from = *node[0].type;
  return from.is(Kind::Optional) && !from.is_dense_optional() && from.element == node.type;
}

Executor::Place Executor::locate(const Node& node) {
  if (!proceed()) return {};
  if (!is_place(node) || (node.is_literal() && node.type->is_scalar())) {
    evaluate(node);
    return {};
  }
  if (node.is_literal()) return {.kind = Place::Kind::Literal, .literal = &node};
  if (node.op == Op::Index) return locate_element(node);
  if (node.op == Op::Field) return locate(node[0]) + node[0].type->offsets[static_cast<size_t>(node.number)];
  if (node.op == Op::Convert) {
    const Place optional = locate(node[0]);
    require(header(optional, *node[0].type), {1, 1});
    return optional + 1;
  }
  const ir::Variable& variable = *node.variable;
  if (variable.storage == Storage::State) return {.kind = Place::Kind::State, .offset = variable.offset};
  const auto local = locals_.find(&variable);
  if (local == locals_.end()) {
    path_.end_as(Path::End::Unknown);
    return {};
  }
  if (variable.storage == Storage::Reference || !is_followed(*variable.type)) return local->second.place;
  return {.kind = Place::Kind::Local, .local = &variable};
}

Symbolic Executor::index_value(const Node& node) {
  const bool outer = std::exchange(is_in_index_, precision_ == Precision::Indices);
  const Symbolic index = is_in_index_ ? path_.pin(peek(node)) : peek(node);
  is_in_index_ = outer;
  return index;
}

Executor::Place Executor::locate_element(const Node& node) {
  const ir::Type& type = *node[0].type;
  const Place whole = locate(node[0]);
  // Only the slots of an array in the state are told apart, so only there is it worth forking on the index.
  const bool has_slots = type.is(Kind::Array) && whole.kind == Place::Kind::State;
  const Symbolic index = has_slots ? index_value(node[1]) : evaluate(node[1]);
  if (node[1].has_effects) path_.may_fail();
  if (type.is(Kind::List)) return locate_in_list(whole, type, index);
  if (!type.is(Kind::Array)) {
    path_.may_fail();
    return somewhere_in(whole, type);
  }
  const std::optional<int64_t> position = path_.constant_of(require(index, type.index->values));
  if (position && type.index->values.contains(*position))
    return whole + (ir::Interval{type.index->values.low, *position}.span() * type.stride());
  path_.use(index);
  return somewhere_in(whole, type);
}

Executor::Place Executor::locate_in_list(const Place& list, const ir::Type& type, const Symbolic& index) {
  const std::optional<int64_t> position = path_.constant_of(index);
  if (list.kind != Place::Kind::State || !position || !followed_numbers.contains(*position)) {
    path_.may_fail();
    return somewhere_in(list, type);
  }
  if (*position < 0 || !path_.decide(header(list, type), {*position + 1, INT64_MAX})) path_.end_as(Path::End::Failed);
  return {.kind = Place::Kind::Element, .slots = slots_of(list, type.bits)};
}

std::optional<Executor::Place> Executor::locate_member(const Place& set, const ir::Type& type,
                                                       const Symbolic& element) {
  const std::optional<int64_t> member = path_.constant_of(element);
  if (set.kind != Place::Kind::State || !type.is(Kind::Set) || !type.element->is_scalar() || !member ||
      !type.element->values.contains(*member))
    return std::nullopt;
  return set + ir::Interval{type.element->values.low, *member}.span();
}

Range Executor::slots_of(const Place& place, uint64_t bits) const {
  return place.kind == Place::Kind::State ? slots_.covering(place.offset, bits) : place.slots;
}

/// What was worked out on the way there, such as whether a position exists, may depend on any of those slots.
Executor::Place Executor::somewhere_in(const Place& place, const ir::Type& type) {
  read(place, type.bits);
  return place.kind == Place::Kind::Element ? place : Place{.slots = slots_of(place, type.bits)};
}

// ---- Reading

/// Reads the first `width` bits of a part that has `bits` bits.
Symbolic Executor::load_packed(const Place& place, uint64_t bits, uint64_t width, ir::Interval unknown) {
  if (place.kind == Place::Kind::Literal && width < 64)
    return Symbolic::constant(static_cast<int64_t>(get_bits(place.literal->packed.data(), place.offset, width)));
  const Range slots = slots_of(place, bits);
  if (place.kind == Place::Kind::State && !slots.empty() && slots_[slots.begin].width == width)
    return path_.peek(slots.begin, is_in_old_);
  read(place, bits);
  return Symbolic::within(unknown);
}

void Executor::read(const Place& place, uint64_t bits) {
  Range slots = slots_of(place, bits);
  // Adding to a list leaves its elements where they are.
  if (place.kind == Place::Kind::Element && !slots.empty() && !path_.was_written(slots)) slots.end = slots.begin + 1;
  work_left_ -= slots.size() / 4;
  path_.read(slots);
}

Symbolic Executor::load(const Place& place, const ir::Type& type) {
  if (place.kind == Place::Kind::Local) return locals_.at(place.local).value;
  if (type.bits == 0 && is_followed(type)) return value_at(type, 0);
  if (!is_followed(type) || !followed_numbers.contains(type.required()->values)) {
    read(place, type.bits);
    return any_of(type);
  }
  return path_.plus(load_packed(place, type.bits, type.bits, {0, static_cast<int64_t>(type.count) - 1}), type.bias());
}

/// The length of a list, or whether an optional that is not followed has a value.
Symbolic Executor::header(const Place& place, const ir::Type& type) {
  if (type.bits == 0) return Symbolic::constant(0);
  if (!type.is(Kind::List)) return load_packed(place, 1, 1, {0, 1});
  return load_packed(place, type.bits, type.header_bits(), {0, static_cast<int64_t>(type.length)});
}

Symbolic Executor::membership(const Node& node) {
  // The set is an operand, so it keeps its value whatever the element's code assigns.
  if (node[1].has_effects) path_.end_as(Path::End::Unknown);
  const ir::Type& type = *node[0].type;
  const Place set = locate(node[0]);
  const Symbolic element = index_value(node[1]);
  const bool is_number = node[1].type == type.element || node[1].type->is(Kind::Integer);
  if (const auto member = is_number ? locate_member(set, type, element) : std::nullopt)
    return load_packed(*member, 1, 1, {0, 1});
  path_.use(element);
  read(set, type.bits);
  return any_of(*node.type);
}

// ---- Writing

Executor::Place Executor::locate_target(const Node& statement) {
  // What the place is part of may have been removed since it was located.
  const ir::Variable* root = root_of(statement[0]);
  if (statement[1].has_effects || root == nullptr || root->storage == Storage::Reference) path_.may_fail();
  return locate(statement[0]);
}

void Executor::assign(const Node& node) {
  const Place target = locate_target(node);
  const Node& source = node[1];
  if (assign_member(node, target)) return;
  if (!source.is_literal() || is_followed(*source.type) || target.kind != Place::Kind::State)
    return store(target, *source.type, evaluate(source));
  const Range slots = slots_of(target, source.type->bits);
  work_left_ -= slots.size();
  for (SlotId slot = slots.begin; slot < slots.end; ++slot) {
    if (slots_[slot].kind != Slot::Kind::Scalar) {
      path_.write({slot, slot + 1});
      continue;
    }
    const Word packed = get_bits(source.packed.data(), slots_[slot].offset - target.offset, slots_[slot].width);
    path_.write(slot, Symbolic::constant(static_cast<int64_t>(packed)));
  }
}

/// Returns false unless the assignment adds one member to a set, or takes one away.
bool Executor::assign_member(const Node& node, const Place& target) {
  const Node& source = node[1];
  if ((source.op != Op::Union && source.op != Op::Difference) || source.args[0] != node.args[0] ||
      source[1].op != Op::Make || source[1].args.size() != 1 || source.has_effects || source.type->is_sorted())
    return false;
  const Symbolic element = path_.use(index_value(source[1][0]));
  if (const auto member = locate_member(target, *source.type, element)) {
    path_.write(slots_of(*member, 1).begin, Symbolic::constant(source.op == Op::Union ? 1 : 0));
  } else {
    store(somewhere_in(target, *source.type), *source.type, {});
  }
  return true;
}

void Executor::store(const Place& place, const ir::Type& type, const Symbolic& value) {
  if (place.kind == Place::Kind::Local) {
    locals_.at(place.local).value = value;
    return;
  }
  const Range slots = slots_of(place, type.bits);
  work_left_ -= slots.size() / 4;
  if (place.kind == Place::Kind::State && is_followed(type) && !slots.empty() &&
      slots_[slots.begin].kind == Slot::Kind::Scalar)
    return path_.write(slots.begin, path_.plus(value, -type.bias()));
  // A write that fails, or is discarded later, leaves no writes, so what it depends on must be among the reads.
  if (place.kind != Place::Kind::State) path_.read(slots);
  path_.write(slots);
}

void Executor::push(const Node& node) {
  const ir::Type& type = *node[0].type;
  const Place list = locate_target(node);
  evaluate(node[1]);
  if (!type.is(Kind::List) || list.kind != Place::Kind::State || type.bits == 0) {
    path_.may_fail();
    return store(somewhere_in(list, type), type, {});
  }
  if (!path_.decide(header(list, type), {0, static_cast<int64_t>(type.length) - 1})) path_.end_as(Path::End::Failed);
  path_.change_length(slots_of(list, type.bits).begin, 1);
}

void Executor::remove(const Node& node) {
  const ir::Type& type = *node[0].type;
  const Place list = locate_target(node);
  const std::optional<int64_t> position = path_.constant_of(evaluate(node[1]));
  if (!type.is(Kind::List) || list.kind != Place::Kind::State || type.bits == 0 || position != 0) {
    path_.may_fail();
    return store(somewhere_in(list, type), type, {});
  }
  if (!path_.decide(header(list, type), {1, INT64_MAX})) path_.end_as(Path::End::Failed);
  path_.change_length(slots_of(list, type.bits).begin, -1);
}

}  // namespace vervet::partial_order
