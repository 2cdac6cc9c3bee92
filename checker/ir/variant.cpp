#include "ir/variant.hpp"

#include <algorithm>

namespace vervet::ir {

PayloadField payload_field(const Type& variant, int64_t number) {
  size_t member = 0;
  auto field = static_cast<size_t>(number);
  while (field >= variant.parts[member]->parts.size()) field -= variant.parts[member++]->parts.size();
  const Type& payload = *variant.parts[member];
  return {member, payload.parts[field], variant.header_bits() + payload.offsets[field]};
}

int64_t first_field_of(const Type& variant, size_t member) {
  int64_t number = 0;
  for (const Type* earlier : std::span(variant.parts).first(member)) number += std::ssize(earlier->parts);
  return number;
}

Tag tag_of(const Type& type, size_t member) {
  if (!type.is(Type::Kind::Optional)) return {type.header_bits(), member};
  const Tag inner = tag_of(*type.element, member);
  return {inner.bits + 1, (inner.value << 1) | 1, inner.presence_bits + 1};
}

size_t member_at_rank(const Type& type, uint64_t rank) {
  return static_cast<size_t>(std::ranges::upper_bound(type.offsets, rank) - type.offsets.begin() - 1);
}

}  // namespace vervet::ir
