#include "ir/interval.hpp"

#include <stdexcept>

#include "support/bits.hpp"

namespace vervet::ir {
namespace {

std::optional<int64_t> divide(Op op, int64_t a, int64_t b) {
  const bool wants_quotient = op == Op::FloorDivide || op == Op::Quotient;
  if (b == 0) return std::nullopt;
  if (b == -1) return wants_quotient ? calculate(Op::Subtract, 0, a) : 0;
  const bool round_down = (op == Op::FloorDivide || op == Op::FloorModulo) && a % b != 0 && (a < 0) != (b < 0);
  return wants_quotient ? (a / b) - (round_down ? 1 : 0) : (a % b) + (round_down ? b : 0);
}

/// For operators that are monotonic in each operand, so that the extremes lie at the corners.
std::optional<Interval> corners(Op op, Interval a, Interval b) {
  Interval result{INT64_MAX, INT64_MIN};
  for (const int64_t x : {a.low, a.high}) {
    for (const int64_t y : {b.low, b.high}) {
      const auto corner = calculate(op, x, y);
      if (!corner) return std::nullopt;
      result = result.hull({*corner, *corner});
    }
  }
  return result;
}

std::optional<Interval> bound_quotient(Op op, Interval a, Interval b) {
  if (!b.contains(0)) return corners(op, a, b);
  const auto below = corners(op, a, {std::min<int64_t>(b.low, -1), -1});
  const auto above = corners(op, a, {1, std::max<int64_t>(b.high, 1)});
  if (b.low == 0 || !above) return above;
  return below ? std::optional(below->hull(*above)) : std::nullopt;
}

int64_t shift(bool to_the_left, int64_t value, int64_t count) {
  if (count <= -64 || count >= 64) return 0;
  if (count < 0) return shift(!to_the_left, value, -count);
  return to_the_left ? value << count : value >> count;
}

}  // namespace

std::optional<int64_t> calculate(Op op, int64_t a, int64_t b) {
  int64_t result = 0;
  if (op == Op::Add) return __builtin_add_overflow(a, b, &result) ? std::nullopt : std::optional(result);
  if (op == Op::Subtract) return __builtin_sub_overflow(a, b, &result) ? std::nullopt : std::optional(result);
  if (op == Op::Multiply) return __builtin_mul_overflow(a, b, &result) ? std::nullopt : std::optional(result);
  if (is_division(op)) return divide(op, a, b);
  if (op == Op::Minimum) return std::min(a, b);
  if (op == Op::Maximum) return std::max(a, b);
  if (op == Op::BitAnd) return a & b;
  if (op == Op::BitOr) return a | b;
  if (op == Op::BitXor) return a ^ b;
  if (op == Op::ShiftLeft || op == Op::ShiftRight) return shift(op == Op::ShiftLeft, a, b);
  throw std::logic_error("this is not an arithmetic operation");
}

std::optional<Interval> bound(Op op, Interval a, Interval b) {
  if (op == Op::Add || op == Op::Subtract || op == Op::Multiply || op == Op::Minimum || op == Op::Maximum)
    return corners(op, a, b);
  if (op == Op::FloorDivide || op == Op::Quotient) return bound_quotient(op, a, b);
  if (op == Op::FloorModulo) return Interval{b.low < 0 ? b.low + 1 : 0, b.high > 0 ? b.high - 1 : 0};
  if (op == Op::Remainder) return a.hull({0, 0}).within(b.low > 0 ? Interval{1 - b.high, b.high - 1} : Interval{});
  if ((op == Op::BitAnd || op == Op::BitOr || op == Op::BitXor) && a.low >= 0 && b.low >= 0)
    return Interval{0, static_cast<int64_t>(low_bits(bits_for(static_cast<uint64_t>(a.high | b.high))))};
  return traits(op).fails == OpTraits::Fails::Never ? std::optional(Interval{}) : std::nullopt;
}

uint64_t saturating_add(uint64_t a, uint64_t b) { return __builtin_add_overflow(a, b, &a) ? UINT64_MAX : a; }
uint64_t saturating_multiply(uint64_t a, uint64_t b) { return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a; }

}  // namespace vervet::ir
