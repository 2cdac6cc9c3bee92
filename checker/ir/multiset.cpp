#include "ir/multiset.hpp"

namespace vervet::ir {

void sort_multiset(Word* words, uint64_t offset, const Type& type) {
  const uint64_t stride = type.stride();
  const auto belongs_before = [&](uint64_t a, uint64_t b) {
    for (uint64_t done = 0; done < stride; done += 64) {
      const uint64_t width = std::min<uint64_t>(64, stride - done);
      const Word x = get_bits(words, a + done, width);
      const Word y = get_bits(words, b + done, width);
      if (x != y) return x > y;
    }
    return false;
  };
  // Insertion sort, because a step leaves few slots out of order. Free slots, being zero, go last.
  for (uint64_t next = 1; next < type.length; ++next) {
    for (uint64_t at = offset + (next * stride); at > offset && belongs_before(at, at - stride); at -= stride) {
      for (uint64_t done = 0; done < stride; done += 64) {
        const uint64_t width = std::min<uint64_t>(64, stride - done);
        const Word moved = get_bits(words, at + done, width);
        set_bits(words, at + done, width, get_bits(words, at - stride + done, width));
        set_bits(words, at - stride + done, width, moved);
      }
    }
  }
}

}  // namespace vervet::ir
