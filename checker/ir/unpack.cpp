#include "ir/unpack.hpp"

#include <algorithm>

#include "ir/variant.hpp"

#include "ir/combinations.hpp"

namespace vervet::ir {
namespace {

using Kind = Type::Kind;

Value integer_of(const Type& type, uint64_t code) {
  const auto number = static_cast<int64_t>(code + static_cast<uint64_t>(type.bias()));
  return {.kind = Value::Kind::Integer, .number = number, .is_saturated = type.is_clock && number == type.values.high};
}

Value union_member(const Type& type, uint64_t code) {
  // An index alone would not say which of two symmetric types a value belongs to.
  if (std::ranges::count(type.parts, Kind::Symmetric, &Type::kind) > 1) return Value::name(type.names[code]);
  const size_t member = member_at_rank(type, code);
  return value_at_rank(*type.parts[member], code - type.offsets[member]);
}

/// A value of a compound type, with no items yet.
Value container(const Type& type) {
  if (type.is(Kind::Record)) return {.kind = Value::Kind::Record, .text = type.name, .keys = &type.names};
  if (type.list_kind != ListKind::Plain)
    return {.kind = type.is_sorted() ? Value::Kind::Set : Value::Kind::List,
            .text = std::string(to_string(type.list_kind))};
  if (!type.is(Kind::Array)) return {.kind = type.is(Kind::List) ? Value::Kind::List : Value::Kind::Set};
  const Type& index = *type.index;
  return {.kind = Value::Kind::Array,
          .number = index.values.low,
          .text = index.is(Kind::Bool) ? "bool" : "",
          .keys = index.is(Kind::Enum) || index.is(Kind::Union) ? &index.names : nullptr,
          .symmetric_type = index.is(Kind::Symmetric) ? &index.symmetric_type : nullptr};
}

Value unpack_record(const Type& type, const Word* words, uint64_t offset) {
  Value value = container(type);
  value.items.reserve(type.parts.size());
  for (size_t i = 0; i < type.parts.size(); ++i)
    value.items.push_back(unpack(*type.parts[i], words, offset + type.offsets[i]));
  return value;
}

Value variant_member(const Type& payload, Value fields) {
  if (payload.parts.empty()) return Value::name(payload.name);
  return {.kind = Value::Kind::Variant, .items = {std::move(fields)}, .keys = &payload.member_key};
}

Value unpack_variant(const Type& type, const Word* words, uint64_t offset) {
  const Type& payload = *type.parts[get_bits(words, offset, type.header_bits())];
  return variant_member(payload, unpack_record(payload, words, offset + type.header_bits()));
}

Value unpack_set(const Type& type, const Word* words, uint64_t offset) {
  Value value = container(type);
  for (uint64_t rank = 0; rank < type.bits; ++rank) {
    if (get_bits(words, offset + rank, 1) != 0) value.items.push_back(value_at_rank(*type.element, rank));
  }
  return value;
}

Value sorted_list_at_rank(const Type& type, uint64_t rank) {
  Value value = container(type);
  for (const uint64_t member : combination_at(type, rank)) value.items.push_back(value_at_rank(*type.element, member));
  return value;
}

Value unpack_elements(const Type& type, const Word* words, uint64_t offset) {
  Value value = container(type);
  const uint64_t length = type.is(Kind::List) ? get_bits(words, offset, type.header_bits()) : type.length;
  value.items.reserve(length);
  for (uint64_t i = 0; i < length; ++i, offset += type.stride()) {
    if (type.is(Kind::Multiset) && get_bits(words, offset, 1) == 0) continue;
    value.items.push_back(unpack(*type.element, words, offset + type.header_bits()));
  }
  return value;
}

}  // namespace

Value unpack(const Type& type, const Word* words, uint64_t offset) {
  const auto code = [&] { return get_bits(words, offset, type.bits); };
  switch (type.kind) {
    case Kind::Bool: return Value::boolean(code() != 0);
    case Kind::Integer: return integer_of(type, code());
    case Kind::Enum: return Value::name(type.names[code()]);
    case Kind::Symmetric:
      return {.kind = Value::Kind::Symmetric,
              .number = static_cast<int64_t>(code()),
              .symmetric_type = &type.symmetric_type};
    case Kind::Union: return union_member(type, code());
    case Kind::Optional:
      if (type.is_dense_optional()) return value_at_rank(type, code());
      if (type.bits == 0 || get_bits(words, offset, 1) == 0) return value_at_rank(type, 0);
      return unpack(*type.element, words, offset + 1);
    case Kind::Record: return unpack_record(type, words, offset);
    case Kind::Variant: return unpack_variant(type, words, offset);
    case Kind::Set: return unpack_set(type, words, offset);
    case Kind::Array:
    case Kind::List:
    case Kind::Multiset: return unpack_elements(type, words, offset);
    case Kind::Nothing: break;
  }
  return {};
}

Value value_at_rank(const Type& type, uint64_t rank) {
  if (type.is_scalar() || type.is(Kind::Set)) return unpack(type, &rank);
  if (type.is(Kind::Optional))
    return rank == 0 ? Value{.text = std::string(type.absence)} : value_at_rank(*type.element, rank - 1);
  if (type.is_sorted()) return sorted_list_at_rank(type, rank);
  if (type.is(Kind::Variant)) {
    const size_t member = member_at_rank(type, rank);
    return variant_member(*type.parts[member], value_at_rank(*type.parts[member], rank - type.offsets[member]));
  }
  uint64_t length = type.is(Kind::Record) ? type.parts.size() : type.length;
  if (type.is(Kind::List)) {
    length = 0;
    for (uint64_t lists = 1; rank >= lists; lists *= type.element->count, ++length) rank -= lists;
  }
  Value value = container(type);
  value.items.resize(length);
  for (size_t i = length; i-- > 0;) {
    const Type& part = type.is(Kind::Record) ? *type.parts[i] : *type.element;
    value.items[i] = value_at_rank(part, rank % part.count);
    rank /= part.count;
  }
  return value;
}

}  // namespace vervet::ir
