// Bounds on integer results. Front ends size sets with them, and the code generator drops the checks that cannot fail.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "ir/op.hpp"

namespace vervet::ir {

struct Interval {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  bool contains(int64_t value) const { return low <= value && value <= high; }
  bool contains(Interval other) const { return low <= other.low && other.high <= high; }
  bool overlaps(Interval other) const { return low <= other.high && other.low <= high; }
  /// One less than the number of values, which itself may not fit.
  uint64_t span() const { return static_cast<uint64_t>(high) - static_cast<uint64_t>(low); }
  Interval hull(Interval other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
  /// The part that lies in `other`, or some value of `other` where there is none.
  Interval within(Interval other) const {
    return {std::clamp(low, other.low, other.high), std::clamp(high, other.low, other.high)};
  }
  auto operator<=>(const Interval&) const = default;
};

/// The result of an integer operator of two operands, or nothing where that is an error.
std::optional<int64_t> calculate(Op op, int64_t a, int64_t b);
/// Bounds on that result, or nothing where it may overflow.
std::optional<Interval> bound(Op op, Interval a, Interval b);

uint64_t saturating_add(uint64_t a, uint64_t b);
uint64_t saturating_multiply(uint64_t a, uint64_t b);

}  // namespace vervet::ir
