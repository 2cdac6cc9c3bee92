// One cache line of the state table. Slots fill from the front, and are never emptied.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace vervet {

inline unsigned lowest_bit(unsigned bits) { return static_cast<unsigned>(__builtin_ctz(bits)); }

struct alignas(64) Bucket {
  static constexpr unsigned size = 16;

  std::array<std::atomic<uint32_t>, size> slots;

  /// Returns a bit for each slot whose bits in `mask` equal `value`.
  unsigned matching(uint32_t mask, uint32_t value) const {
#ifdef __SSE2__
    // A vector load is one relaxed load for each slot, but the thread sanitizer would take it for a plain one. A
    // relaxed load orders nothing, and a caller loads a slot again before it uses it, so the sanitizer may skip these.
    const auto quarter = [&](int index) __attribute__((no_sanitize("thread"))) {
      const __m128i four = _mm_load_si128(reinterpret_cast<const __m128i*>(slots.data()) + index);
      return _mm_cmpeq_epi32(_mm_and_si128(four, _mm_set1_epi32(static_cast<int>(mask))),
                             _mm_set1_epi32(static_cast<int>(value)));
    };
    return static_cast<unsigned>(_mm_movemask_epi8(
        _mm_packs_epi16(_mm_packs_epi32(quarter(0), quarter(1)), _mm_packs_epi32(quarter(2), quarter(3)))));
#else
    unsigned found = 0;
    for (unsigned i = 0; i < size; ++i)
      found |= (slots[i].load(std::memory_order_relaxed) & mask) == value ? 1U << i : 0;
    return found;
#endif
  }

  /// The first free slot, or `size`.
  unsigned filled() const { return lowest_bit(matching(~0U, 0) | (1U << size)); }
};

}  // namespace vervet
