// Places, and the statements that write to them. A call can remove a list's element, an optional's value or a
// multiset's element after it has been located. So a location keeps the checks that it passed, and they are made again
// before it is used. That keeps unused bits at zero, without which equal values would have different bits.
#include "codegen/emitter.hpp"

#include "codegen/sorted_lists.hpp"

namespace vervet::codegen {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;
using Storage = ir::Variable::Storage;

namespace {

/// Whether an assignment adds a few members to a sorted list or removes a few, which is fastest done in place.
bool changes_few_members(const Node& assignment) {
  constexpr uint64_t few = 4;
  const Node& change = unconverted(assignment[1]);
  return assignment[0].type->is_sorted() && (change.op == Op::Union || change.op == Op::Difference) &&
         (&change == assignment.args[1] || &change == assignment[1].args[0]) && !assignment.has_effects &&
         change[1].type->length <= few && are_same(change[0], assignment[0]);
}

}  // namespace

Emitter::Location Emitter::locate(const Node& node) {
  if (node.op == Op::Read && node.variable->storage == Storage::State) return {{context_.state, node.variable->offset}};
  if (node.op == Op::Read) {
    if (Location held = locals_.lookup(node.variable).location; held.place.base != nullptr) return held;
  }
  if (node.op == Op::Index) return locate_element(node);
  if (node.op == Op::Field) {
    Location record = locate(node[0]);
    record.place = record.place + node[0].type->offsets[static_cast<size_t>(node.number)];
    return record;
  }
  if (!unwraps_in_place(node)) return {place(node)};
  Location optional = locate(node[0]);
  require_present(optional, {&node, optional.place, 1, code_.word(0)}, Failure::Missing);
  optional.place = optional.place + 1;
  return optional;
}

bool Emitter::unwraps_in_place(const Node& node) {
  if (node.op != Op::Convert) return false;
  const ir::Type& from = *node[0].type;
  return from.is(Kind::Optional) && !from.is_dense_optional() && from.element == node.type;
}

Emitter::Location Emitter::locate_element(const Node& node) {
  const ir::Type& type = *node[0].type;
  Location location = locate(node[0]);
  const Scalar index = position(node, location);
  const Place whole = location.place;
  if (type.is(Kind::List)) location.presences.push_back({&node, whole, type.header_bits(), index.value});
  if (type.is(Kind::Multiset) && node.number != 0)
    require_present(location, {&node, code_.advance(whole, index, type.stride()), 1, code_.word(0)}, Failure::Vacant);
  location.place = element_of(code_, type, whole, index);
  return location;
}

Scalar Emitter::position(const Node& node, const Location& whole) {
  const ir::Type& type = *node[0].type;
  const Scalar index = value(node[1]);
  if (node[1].has_effects) require_still_present(whole);
  if (type.is(Kind::Array)) {
    const Scalar valid = code_.check_within(index, type.index->values, node, Failure::BadIndex);
    return calculate(code_, node, Op::Subtract, valid, code_.constant(type.index->values.low));
  }
  const Scalar valid = code_.check_within(index, positions_of(type), node, Failure::BadIndex);
  if (type.is(Kind::List)) check({&node, whole.place, type.header_bits(), valid.value}, Failure::BadIndex);
  return valid;
}

void Emitter::check(const Presence& presence, Failure failure) {
  llvm::Value* is_present = code_.CreateICmpULT(presence.position, code_.load(presence.header, presence.header_bits));
  code_.check(is_present, *presence.node, failure, presence.position);
}

void Emitter::require_present(Location& location, const Presence& presence, Failure failure) {
  check(presence, failure);
  location.presences.push_back(presence);
}

void Emitter::require_still_present(const Location& location) {
  for (const Presence& presence : location.presences) check(presence, Failure::Removed);
}

void Emitter::require_no_lost_write(const Location& location, const ir::Type& type) {
  if (location.presences.empty()) return;
  // A removal clears the element's bits, so any that are set in a removed one were written later.
  code_.when(code_.differ(location.place, code_.zeroed(type.bits), type.bits),
             [&] { require_still_present(location); });
}

void Emitter::prepare_write(const Node& statement, const Location& target) {
  // A reference was located by an earlier statement, and anything may have happened since.
  if (statement[1].has_effects || root_of(statement[0])->storage == Storage::Reference) require_still_present(target);
}

void Emitter::assign(const Node& node) {
  const Location target = locate(node[0]);
  const Node& source = node[1];
  const bool changes_one_member = (source.op == Op::Union || source.op == Op::Difference) &&
                                  source.args[0] == node.args[0] && source[1].op == Op::Make &&
                                  source[1].args.size() == 1 && !source.has_effects;
  if (changes_few_members(node)) {
    const Node& change = unconverted(source);
    const ir::Type& type = *node[0].type;
    // One member, as in `s |= {x}`, need not be put in a set of its own first.
    const Node& operand = unconverted(change[1]);
    const bool is_one = operand.op == Op::Make && operand.args.size() == 1 && operand[0].type == type.element;
    const Place members = snapshot(is_one ? operand[0] : change[1]);
    prepare_write(node, target);
    cost_.work += type.length;
    const auto apply = [&](Place member) {
      if (change.op == Op::Union) return insert_member(code_, source, type, target.place, member);
      llvm::Value* was_there = erase_member(code_, type, target.place, member);
      if (change.number != 0) code_.check(was_there, change, Failure::Assertion);
    };
    if (is_one) return apply(members);
    for_each_element(code_, *change[1].type, members, false, apply);
  } else if (changes_one_member && source.type->is(Kind::Set)) {
    const Place bit = bit_of(code_, *source.type, target.place, place(source[1][0]));
    prepare_write(node, target);
    code_.store(bit, 1, code_.word(source.op == Op::Union ? 1 : 0));
  } else {
    const Emitted emitted = emit(source);
    prepare_write(node, target);
    store(emitted, *source.type, target.place);
  }
}

void Emitter::push(const Node& node) {
  const Location whole = locate(node[0]);
  const Place element = place(node[1]);
  prepare_write(node, whole);
  add_element(code_, node, *node[0].type, whole.place, element);
}

void Emitter::remove(const Node& node) {
  const Location whole = locate(node[0]);
  const Scalar index = position(node, whole);
  prepare_write(node, whole);
  remove_element(code_, *node[0].type, whole.place, index);
}

void Emitter::sort(const Node& node) {
  const Place whole = place(node[0]);
  code_.call_back(sort_multiset, {whole.base, code_.bit_offset(whole), code_.address_of(node[0].type)});
}

llvm::Value* Emitter::occupied(const Node& node) {
  const Location whole = locate(node[0]);
  const Place slot = code_.advance(whole.place, position(node, whole), node[0].type->stride());
  return code_.CreateIsNotNull(code_.load(slot, 1));
}

}  // namespace vervet::codegen
