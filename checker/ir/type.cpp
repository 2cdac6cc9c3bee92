#include "ir/type.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/combinations.hpp"
#include "ir/limits.hpp"
#include "ir/value_order.hpp"

namespace vervet::ir {
namespace {

using Kind = Type::Kind;

uint64_t power(uint64_t base, uint64_t exponent) {
  if (base < 2) return exponent == 0 ? 1 : base;
  uint64_t result = 1;
  for (; exponent > 0 && result != UINT64_MAX; --exponent) result = saturating_multiply(result, base);
  return result;
}

uint64_t count_lists(uint64_t elements, uint64_t capacity) {
  if (elements < 2) return elements == 0 ? 1 : saturating_add(capacity, 1);
  uint64_t total = 1;
  for (; capacity > 0 && total != UINT64_MAX; --capacity)
    total = saturating_add(saturating_multiply(total, elements), 1);
  return total;
}

/// Works out the bits and the count from the parts.
void measure(Type& type) {
  const Type* element = type.element;
  switch (type.kind) {
    case Kind::Nothing: return;
    case Kind::Optional:
      type.count = saturating_add(element->count, 1);
      type.bits = type.is_dense_optional() ? bits_for(element->count)
                                           : saturating_add(element->bits, element->is(Kind::Nothing) ? 0 : 1);
      return;
    case Kind::Record:
      type.count = 1;
      for (const Type* field : type.parts) {
        type.offsets.push_back(type.bits);
        type.bits = saturating_add(type.bits, field->bits);
        type.count = saturating_multiply(type.count, field->count);
      }
      return;
    case Kind::Variant:
      for (const Type* payload : type.parts) {
        type.offsets.push_back(type.count);
        type.count = saturating_add(type.count, payload->count);
        type.bits = std::max(type.bits, saturating_add(type.header_bits(), payload->bits));
      }
      return;
    case Kind::Array:
    case Kind::Multiset:
      type.bits = saturating_multiply(type.length, type.stride());
      type.count = type.is(Kind::Array) ? power(element->count, type.length) : UINT64_MAX;
      return;
    case Kind::List:
      type.bits = saturating_add(type.header_bits(), saturating_multiply(type.length, type.stride()));
      type.count = type.is_sorted() ? count_combinations(type) : count_lists(element->count, type.length);
      // A wider type is about to be refused.
      if (type.is_sorted() && element->bits <= limits::value_bits) type.order = std::make_shared<ValueOrder>(*element);
      return;
    case Kind::Set:
      type.bits = element->count;
      type.count = power(2, element->count);
      return;
    case Kind::Bool:
    case Kind::Integer:
    case Kind::Enum:
    case Kind::Symmetric:
    case Kind::Union:
      type.bits = bits_for(type.values.span());
      type.count = saturating_add(type.values.span(), 1);
      return;
  }
}

/// An array that a literal can stand for, and so a list too.
bool is_positional(const Type& type) {
  return type.is(Kind::Array) && type.index->is(Kind::Integer) && type.index->values.low == 0;
}

bool share_a_member(const Type& a, const Type& b) {
  if (!a.is(Kind::Union)) return b.is(Kind::Union) && member_index(b, &a);
  return std::ranges::any_of(a.parts, [&](const Type* part) { return part == &b || share_a_member(*part, b); });
}

}  // namespace

bool Type::is_scalar() const {
  switch (kind) {
    case Kind::Bool:
    case Kind::Integer:
    case Kind::Enum:
    case Kind::Symmetric:
    case Kind::Union: return true;
    case Kind::Optional:
    case Kind::Record:
    case Kind::Variant:
    case Kind::Array:
    case Kind::List:
    case Kind::Set:
    case Kind::Multiset:
    case Kind::Nothing: break;
  }
  return false;
}

std::string_view to_string(ListKind kind) {
  switch (kind) {
    case ListKind::Channel: return "channel";
    case ListKind::Set: return "set";
    case ListKind::Bag: return "bag";
    case ListKind::Plain: break;
  }
  return "list";
}

std::string to_string(const Type& type) {
  if (!type.name.empty()) return type.name;
  const std::string element = type.element != nullptr ? to_string(*type.element) : "";
  switch (type.kind) {
    case Kind::Integer: return type.is_unbounded() ? "int" : fmt::format("{}..{}", type.values.low, type.values.high);
    case Kind::Optional:
      return type.element->is(Kind::Nothing) ? "none" : (type.absence.empty() ? "optional " : "") + element;
    case Kind::Array:
      return fmt::format("array[{}] of {}", is_positional(type) ? std::to_string(type.length) : to_string(*type.index),
                         element);
    case Kind::List:
      if (type.element->is(Kind::Nothing)) return type.is_sorted() ? "{}" : "[]";
      return fmt::format("{}[{}] of {}", to_string(type.list_kind), type.length, element);
    case Kind::Set: return type.element->is(Kind::Nothing) ? "{}" : "set of " + element;
    case Kind::Multiset: return fmt::format("multiset[{}] of {}", type.length, element);
    case Kind::Enum:
    case Kind::Variant: return "enum";
    case Kind::Union: return "union";
    case Kind::Record: return "record";
    case Kind::Bool: return "bool";
    case Kind::Symmetric: return "symmetric";
    case Kind::Nothing: break;
  }
  return "nothing";
}

Types::Types() : boolean_(add({.kind = Kind::Bool, .name = "bool", .values = {0, 1}})), nothing_(add({})) {}

void Types::adopt(const Types& other) {
  boolean_ = other.boolean_;
  nothing_ = other.nothing_;
  share(other);
}

void Types::share(const Types& other) {
  ranges_.insert(other.ranges_.begin(), other.ranges_.end());
  compounds_.insert(other.compounds_.begin(), other.compounds_.end());
}

const Type* Types::range(Interval values) {
  const Type*& type = ranges_[values];
  if (type == nullptr) type = add({.kind = Kind::Integer, .values = values});
  return type;
}

const Type* Types::array(const Type* index, const Type* element) {
  return compound(Kind::Array, element, index->count, index);
}

const Type* Types::new_enum(std::string name, std::vector<std::string> members) {
  const Interval values{0, std::ssize(members) - 1};
  return add({.kind = Kind::Enum, .name = std::move(name), .values = values, .names = std::move(members)});
}

const Type* Types::new_variant(std::string name, std::vector<const Type*> payloads) {
  Type type{.kind = Kind::Variant, .name = std::move(name), .parts = std::move(payloads)};
  for (const Type* payload : type.parts) type.names.push_back(payload->name);
  return add(std::move(type));
}

const Type* Types::new_payload(std::string member, std::vector<std::string> names, std::vector<const Type*> fields) {
  Type type{.kind = Kind::Record, .name = std::move(member), .names = std::move(names), .parts = std::move(fields)};
  type.member_key = {type.name};
  return add(std::move(type));
}

const Type* Types::new_symmetric(SymmetricType symmetric_type) {
  Type type{.kind = Kind::Symmetric, .name = symmetric_type.name, .values = {0, int64_t{symmetric_type.size} - 1}};
  type.symmetric_type = std::move(symmetric_type);
  return add(std::move(type));
}

const Type* Types::new_union(std::string name, std::vector<const Type*> members) {
  Type type{.kind = Kind::Union, .name = std::move(name), .values = {0, -1}, .parts = std::move(members)};
  for (const Type* member : type.parts) {
    type.offsets.push_back(static_cast<uint64_t>(type.values.high + 1));
    type.values.high += static_cast<int64_t>(member->count);
    for (uint64_t i = 0; i < member->count; ++i)
      type.names.push_back(member->is(Kind::Enum) ? member->names[i]
                                                  : member_of(member->symmetric_type, static_cast<int64_t>(i)));
  }
  return add(std::move(type));
}

const Type* Types::new_record(std::string name, std::vector<std::string> names, std::vector<const Type*> fields) {
  return add({.kind = Kind::Record, .name = std::move(name), .names = std::move(names), .parts = std::move(fields)});
}

const Type* Types::compound(Kind kind, const Type* element, uint64_t length, const Type* index, ListKind list_kind) {
  const Type*& type = compounds_[{kind, element, length, index, list_kind}];
  if (type == nullptr)
    type = add({.kind = kind, .index = index, .element = element, .length = length, .list_kind = list_kind});
  return type;
}

const Type* Types::add(Type type) {
  measure(type);
  type.has_symmetry = type.is(Kind::Symmetric);
  type.has_multiset = type.is(Kind::Multiset);
  type.absence = absence_;
  std::vector<const Type*> inner = type.parts;
  inner.insert(inner.end(), {type.index, type.element});
  for (const Type* part : inner) {
    if (part == nullptr) continue;
    type.depth = std::max(type.depth, part->depth + 1);
    type.has_symmetry |= part->has_symmetry;
    type.has_multiset |= part->has_multiset;
  }
  return &all_.emplace_back(std::move(type));
}

const Type* Types::join(const Type* a, const Type* b) {
  if (a == b || b->is(Kind::Nothing)) return a;
  if (a->is(Kind::Nothing)) return b;
  if (a->is(Kind::Integer) && b->is(Kind::Integer)) return range(a->values.hull(b->values));
  if (a->is(Kind::Optional) || b->is(Kind::Optional)) {
    const Type* inner = join(a->is(Kind::Optional) ? a->element : a, b->is(Kind::Optional) ? b->element : b);
    return inner != nullptr ? optional(inner) : nullptr;
  }
  if (a->is(Kind::Union) && member_index(*a, b)) return a;
  if (b->is(Kind::Union) && member_index(*b, a)) return b;
  if (a->element == nullptr || b->element == nullptr || !(convertible(*a, *b) || convertible(*b, *a))) return nullptr;
  const Type* element = join(a->element, b->element);
  if (element == nullptr) return nullptr;
  if (a->is_unordered()) return join_unordered(*a, *b, element);
  if (a->is(Kind::List) || b->is(Kind::List))
    return list(std::max(a->length, b->length), element, a->is_channel() ? a->list_kind : b->list_kind);
  return array(is_positional(*a) ? b->index : a->index, element);
}

const Type* Types::join_unordered(const Type& a, const Type& b, const Type* element) {
  const auto has_a_bit_each = [](const Type& type) { return type.is(Kind::Set) && type.bits > 0; };
  const bool is_small = (has_a_bit_each(a) || has_a_bit_each(b)) && element->count <= limits::set_values;
  if (is_small || (!a.is_sorted() && !b.is_sorted())) return set(element);
  return list(std::max(a.most_elements(), b.most_elements()), element, a.is_sorted() ? a.list_kind : b.list_kind);
}

bool convertible(const Type& from, const Type& to) {
  if (&from == &to || from.is(Kind::Nothing)) return true;
  if (to.is(Kind::Optional)) return convertible(from.is(Kind::Optional) ? *from.element : from, *to.element);
  if (from.is(Kind::Optional)) return !from.element->is(Kind::Nothing) && convertible(*from.element, to);
  if (from.is_scalar()) return (from.is(Kind::Integer) && to.is(Kind::Integer)) || share_a_member(from, to);
  if (from.element == nullptr || to.element == nullptr || !convertible(*from.element, *to.element)) return false;
  if (from.is_unordered() != to.is_unordered()) return false;
  // A literal that was taken for a set has lost its repeats, so only `{}` passes for a bag.
  if (to.is_unordered()) return from.is_bag() == to.is_bag() || from.element->is(Kind::Nothing);
  if (to.is(Kind::List)) return from.is(Kind::List) || is_positional(from);
  if (!to.is(Kind::Array) || !from.is(Kind::Array)) return false;
  const bool numbered = from.index->is(Kind::Integer) && to.index->is(Kind::Integer);
  return from.index == to.index || (from.length == to.length && (numbered || is_positional(from)));
}

std::optional<size_t> member_index(const Type& union_type, const Type* member) {
  const auto found = std::ranges::find(union_type.parts, member);
  if (found == union_type.parts.end()) return std::nullopt;
  return static_cast<size_t>(found - union_type.parts.begin());
}

}  // namespace vervet::ir
