// A 16-bit number for each of many states. Every processor has vectors of those, so nothing here depends on which.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>

namespace vervet::symmetry {

/// As a condition, each of its numbers has all bits set, or none.
class Lanes {
 public:
  static constexpr size_t count = 32;

  Lanes() = default;
  // NOLINTNEXTLINE(*-explicit-*): a number stands for itself in every lane
  Lanes(uint32_t number) { parts_.fill(Vector{} + static_cast<uint16_t>(number)); }

  uint16_t operator[](size_t lane) const { return parts_[lane / width][lane % width]; }
  bool any() const {
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(parts_[0] | parts_[1] | parts_[2] | parts_[3]);
    return (halves[0] | halves[1]) != 0;
  }

  /// Spreads one word of each state, `stride` apart, over four columns.
  static void from_words(const uint64_t* words, size_t stride, Lanes* columns) {
    for (size_t part = 0; part < count / width; ++part, words += width * stride) {
      const auto pair = [&](size_t i) {
        return std::bit_cast<Vector>(Pair{words[i * stride], words[(i + 1) * stride]});
      };
      const Block block = riffle(riffle(riffle({pair(0), pair(2), pair(4), pair(6)})));
#pragma GCC unroll 4
      for (size_t i = 0; i < block.size(); ++i) columns[i].parts_[part] = block[i];
    }
  }
  static void to_words(const Lanes* columns, uint64_t* words, size_t stride) {
    for (size_t part = 0; part < count / width; ++part, words += width * stride) {
      const auto column = [&](size_t i) { return columns[i].parts_[part]; };
      const Block block = riffle(riffle({column(0), column(1), column(2), column(3)}));
#pragma GCC unroll 8
      for (size_t i = 0; i < width; ++i) words[i * stride] = std::bit_cast<Pair>(block[i / 2])[i % 2];
    }
  }

  friend Lanes operator+(const Lanes& a, const Lanes& b) { return zip(a, b, std::plus()); }
  friend Lanes operator-(const Lanes& a, const Lanes& b) { return zip(a, b, std::minus()); }
  friend Lanes operator*(const Lanes& a, const Lanes& b) { return zip(a, b, std::multiplies()); }
  friend Lanes operator&(const Lanes& a, const Lanes& b) { return zip(a, b, std::bit_and()); }
  friend Lanes operator|(const Lanes& a, const Lanes& b) { return zip(a, b, std::bit_or()); }
  friend Lanes operator^(const Lanes& a, const Lanes& b) { return zip(a, b, std::bit_xor()); }
  friend Lanes equal(const Lanes& a, const Lanes& b) { return zip(a, b, std::equal_to()); }
  /// Takes the numbers as signed.
  friend Lanes less(const Lanes& a, const Lanes& b) {
    return zip(a, b, [](Vector x, Vector y) { return std::bit_cast<Signed>(x) < std::bit_cast<Signed>(y); });
  }
  Lanes operator<<(uint32_t bits) const {
    return zip(*this, *this, [bits](Vector x, Vector) { return x << bits; });
  }
  Lanes operator>>(uint32_t bits) const {
    return zip(*this, *this, [bits](Vector x, Vector) { return x >> bits; });
  }
  Lanes operator~() const { return *this ^ UINT16_MAX; }
  void operator+=(const Lanes& other) { *this = *this + other; }
  void operator-=(const Lanes& other) { *this = *this - other; }
  void operator|=(const Lanes& other) { *this = *this | other; }
  void operator^=(const Lanes& other) { *this = *this ^ other; }

 private:
  static constexpr size_t width = 8;
  using Vector = uint16_t __attribute__((vector_size(2 * width)));
  using Signed = int16_t __attribute__((vector_size(2 * width)));
  using Pair = uint64_t __attribute__((vector_size(2 * width)));
  using Block = std::array<Vector, 4>;

  /// A perfect shuffle, which turns the five bits of each number's position by one.
  static Block riffle(const Block& block) {
    const auto low = [](Vector a, Vector b) { return __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11); };
    const auto high = [](Vector a, Vector b) { return __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15); };
    return {low(block[0], block[2]), high(block[0], block[2]), low(block[1], block[3]), high(block[1], block[3])};
  }

  template <class Operation>
  static Lanes zip(const Lanes& a, const Lanes& b, Operation operation) {
    const auto part = [&](size_t i) { return std::bit_cast<Vector>(operation(a.parts_[i], b.parts_[i])); };
    Lanes result;
    result.parts_ = {part(0), part(1), part(2), part(3)};
    return result;
  }

  std::array<Vector, count / width> parts_{};
};

}  // namespace vervet::symmetry
