// Whether a value of one model means the same as a value of another.
#pragma once

#include <atomic>
#include <memory>

#include "ir/meaning.hpp"

namespace vervet {

using ir::canonical_text;

/// Compares packed values, and unpacks them only where the two types are packed in unrelated ways.
class ValueEquivalence {
 public:
  ValueEquivalence(const ir::Type& old_type, uint64_t old_offset, const ir::Type& new_type, uint64_t new_offset);

  /// Whether the two values are equal. The shifts are added to the offsets. Several threads may call this at once.
  bool holds(const Word* old_words, const Word* new_words, uint64_t old_shift = 0, uint64_t new_shift = 0) const;
  /// Whether equal values have equal bits, and unequal values unequal bits.
  bool is_bitwise() const { return method_ == Method::Bits; }

 private:
  enum class Method : uint8_t { Bits, Integers, Fields, Elements, Unpacked };

  Method choose_method();
  bool are_equal_unpacked(const Word* old_words, const Word* new_words, uint64_t old_at, uint64_t new_at) const;

  const ir::Type* old_;
  const ir::Type* new_;
  uint64_t old_offset_;
  uint64_t new_offset_;
  std::vector<ValueEquivalence> parts_;
  /// A direct-mapped cache of pairs of packed values that are known to be equal.
  mutable std::vector<std::atomic<Word>> equal_pairs_;
  Method method_;
};

}  // namespace vervet
