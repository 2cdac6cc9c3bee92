// Fields of up to 64 bits in an array of words, lowest bit first.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace vervet {

using Word = uint64_t;

constexpr uint64_t words_for(uint64_t bits) { return std::max<uint64_t>(1, (bits + 63) / 64); }
constexpr Word low_bits(uint64_t width) { return width >= 64 ? ~Word{0} : (Word{1} << width) - 1; }
constexpr uint64_t bits_for(uint64_t largest) { return static_cast<uint64_t>(std::bit_width(largest)); }

inline Word get_bits(const Word* words, uint64_t offset, uint64_t width) {
  if (width == 0) return 0;
  const uint64_t shift = offset % 64;
  Word field = words[offset / 64] >> shift;
  if (shift + width > 64) field |= words[(offset / 64) + 1] << (64 - shift);
  return field & low_bits(width);
}

inline void set_bits(Word* words, uint64_t offset, uint64_t width, Word field) {
  if (width == 0) return;
  const uint64_t shift = offset % 64;
  Word* first = words + (offset / 64);
  first[0] = (first[0] & ~(low_bits(width) << shift)) | (field << shift);
  if (shift + width > 64) first[1] = (first[1] & ~(low_bits(width) >> (64 - shift))) | (field >> (64 - shift));
}

inline void copy_bits(Word* to, uint64_t to_offset, const Word* from, uint64_t from_offset, uint64_t count) {
  for (uint64_t done = 0; done < count; done += 64) {
    const uint64_t width = std::min<uint64_t>(64, count - done);
    set_bits(to, to_offset + done, width, get_bits(from, from_offset + done, width));
  }
}

}  // namespace vervet
