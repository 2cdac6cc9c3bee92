// Enums whose members have fields. The members share the bits that follow the tag, and what a member does not use
// is zero.
#pragma once

#include "ir/type.hpp"

namespace vervet::ir {

/// One field of one member. The fields of all members are numbered together, in the order of the text.
struct PayloadField {
  size_t member = 0;
  const Type* type = nullptr;
  /// From the first bit of the variant.
  uint64_t offset = 0;
};

PayloadField payload_field(const Type& variant, int64_t number);
/// The number of a member's first field.
int64_t first_field_of(const Type& variant, size_t member);

/// The bits with which a value starts if it is a certain member.
struct Tag {
  uint64_t bits = 0;
  Word value = 0;
  /// How many of them are the presence bits of optionals around the variant.
  uint64_t presence_bits = 0;
};

/// `type` is a variant, or an optional one.
Tag tag_of(const Type& type, size_t member);

/// Which member of a variant or a union has the value of this rank.
size_t member_at_rank(const Type& type, uint64_t rank);

}  // namespace vervet::ir
