// A set of the packed values of one slot. It is exact below 64, and one interval above.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>

#include "ir/interval.hpp"
#include "support/bits.hpp"

namespace vervet::partial_order {

class ValueSet {
 public:
  ValueSet() = default;
  /// Negative numbers are left out.
  explicit ValueSet(ir::Interval values)
      : ValueSet(below(values.high, 1) & ~below(values.low, 0), {std::max(values.low, exact), values.high}) {}

  bool contains(Word value) const {
    return value < exact ? ((small_ >> value) & 1) != 0 : large_.contains(static_cast<int64_t>(value));
  }
  /// A bit for each of the values below 64.
  Word below_64() const { return small_; }
  bool empty() const { return small_ == 0 && !has_large(); }
  bool overlaps(const ValueSet& other) const { return !(*this & other).empty(); }
  bool includes(const ValueSet& other) const { return (*this & other) == other; }
  uint64_t size() const { return static_cast<uint64_t>(std::popcount(small_)) + (has_large() ? large_.span() + 1 : 0); }
  /// The set must not be empty.
  ir::Interval bounds() const {
    return {small_ != 0 ? std::countr_zero(small_) : large_.low,
            has_large() ? large_.high : exact - 1 - std::countl_zero(small_)};
  }

  ValueSet operator&(const ValueSet& other) const {
    return {small_ & other.small_, {std::max(large_.low, other.large_.low), std::min(large_.high, other.large_.high)}};
  }
  /// This may have more than the union.
  ValueSet hull(const ValueSet& other) const { return {small_ | other.small_, large_.hull(other.large_)}; }
  /// Returns nothing if the rest would have a gap above the exact values.
  std::optional<ValueSet> without(const ValueSet& part) const {
    const Word small = small_ & ~part.small_;
    if (!part.has_large()) return ValueSet(small, large_);
    if (part.large_.low == large_.low) return ValueSet(small, {part.large_.high + 1, large_.high});
    if (part.large_.high == large_.high) return ValueSet(small, {large_.low, part.large_.low - 1});
    return std::nullopt;
  }
  auto operator<=>(const ValueSet&) const = default;

 private:
  static constexpr int64_t exact = 64;
  static constexpr ir::Interval none{INT64_MAX, INT64_MIN};

  ValueSet(Word small, ir::Interval large) : small_(small), large_(large.low <= large.high ? large : none) {}
  /// The small values below `value + more`.
  static Word below(int64_t value, int64_t more) {
    return value < 0 ? 0 : low_bits(static_cast<uint64_t>(std::min(value, exact) + more));
  }
  bool has_large() const { return large_.low <= large_.high; }

  Word small_ = 0;
  ir::Interval large_ = none;
};

}  // namespace vervet::partial_order
