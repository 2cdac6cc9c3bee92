// Values of two models are matched by what they mean. Their types may differ: a range may have grown, or an enum's
// members or a record's fields been put in another order.
#pragma once

#include <atomic>

#include "ir/model.hpp"

namespace vervet::ir {

/// Text that is equal for two values exactly when they mean the same.
std::string canonical_text(const Value& value);
/// Whether values of the two types mean the same exactly when their bits are equal.
bool packed_alike(const Type* a, const Type* b);
/// False if the types are so unlike that matching their values must be a mistake.
bool may_mean_the_same(const Type& a, const Type& b);

inline constexpr uint32_t no_rank = UINT32_MAX;
/// For each value of one parameter, its rank in the other, or `no_rank`.
std::vector<uint32_t> match_values(const Parameter& from, const Parameter& to);
/// For each argument of `to`, the position of that of `from`; both have equally many. Traces and adapters know
/// arguments by name, so they are matched by name if they were only put in another order, and otherwise by position.
std::vector<size_t> match_arguments(const Action& from, const Action& to);

/// Writes a packed value as the value of another type that means the same.
class ValueTranslation {
 public:
  ValueTranslation(const Type& from, const Type& to);

  /// Writes over zeros, and returns false if `to` has no such value. Several threads may call this at once.
  bool apply(const Word* source, uint64_t source_offset, Word* target, uint64_t target_offset) const;

 private:
  enum class Method : uint8_t { Bits, Integers, Elements, Unpacked };

  const Type* from_;
  const Type* to_;
  Method method_ = Method::Unpacked;
  std::unique_ptr<ValueTranslation> element_;
  /// A direct-mapped cache of small values with their translations.
  mutable std::vector<std::atomic<Word>> known_;
};

}  // namespace vervet::ir
