// Compares packed values in value order, without unpacking or ranking them, so the cost does not depend on how many
// values their type has.
//
// Earlier fields weigh more, but lie at lower bits. So the lowest bit in which two values differ lies in the field that
// decides. All that is below that field is equal, and once all that is above it is masked off, the two compare as
// numbers. That takes a few instructions for each word, however many fields it holds.
#pragma once

#include "ir/type.hpp"

namespace vervet::ir {

/// Says that some bits are in use only while the tag of an enum has this value.
struct TagTest {
  uint64_t offset = 0;
  uint64_t width = 0;
  Word value = 0;

  bool passes(const Word* words, uint64_t start) const { return get_bits(words, start + offset, width) == value; }
  bool operator==(const TagTest&) const = default;
};

/// Up to 64 neighbouring bits that hold whole fields.
struct FieldGroup {
  uint64_t offset = 0;
  uint64_t width = 0;
  /// The highest bit of each field.
  Word ends = 0;
  /// The sign bit, if the only field is an `int`.
  Word sign = 0;
  std::vector<TagTest> only_if;

  bool is_less(Word a, Word b) const {
    const Word differences = a ^ b;
    const Word later_ends = ends & (differences | -differences);
    const Word deciding = later_ends ^ (later_ends - 1);
    return ((a ^ sign) & deciding) < ((b ^ sign) & deciding);
  }
};

struct ValueOrder {
  explicit ValueOrder(const Type& type);

  /// Whether the value at bit `a` of one buffer comes before the value at bit `b` of the other.
  bool is_less(const Word* left, uint64_t a, const Word* right, uint64_t b) const;

  /// The first group in which two values differ decides.
  std::vector<FieldGroup> groups;
};

}  // namespace vervet::ir
