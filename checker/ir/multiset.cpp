#include "ir/multiset.hpp"

#include <array>

#include "ir/value_order.hpp"

namespace vervet::ir {
namespace {

constexpr size_t most_small_slots = 64;

/// For slots that fit a word, which are sorted outside the state.
void sort_small(Word* words, uint64_t offset, uint64_t length, uint64_t stride) {
  std::array<Word, most_small_slots> slots;
  size_t used = 0;
  size_t dirty = 0;
  for (size_t i = 0; i < length; ++i) {
    const Word slot = get_bits(words, offset + (i * stride), stride);
    if (slot != 0) dirty = i + 1;
    if (slot % 2 == 0) continue;
    size_t at = used++;
    for (; at > 0 && slots[at - 1] < slot; --at) slots[at] = slots[at - 1];
    slots[at] = slot;
  }
  for (size_t i = 0; i < dirty; ++i) set_bits(words, offset + (i * stride), stride, i < used ? slots[i] : 0);
}

/// A step or a permutation leaves few slots out of order.
template <class Less>
void insertion_sort(Word* words, uint64_t offset, uint64_t length, uint64_t stride, const Less& belongs_before) {
  for (uint64_t next = 1; next < length; ++next) {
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

}  // namespace

void sort_multiset(Word* words, uint64_t offset, const Type& type) {
  const uint64_t stride = type.stride();
  if (type.is_sorted()) {
    const uint64_t header = type.header_bits();
    return insertion_sort(words, offset + header, get_bits(words, offset, header), stride,
                          [&](uint64_t a, uint64_t b) { return type.order->is_less(words, a, words, b); });
  }
  if (stride <= 64 && type.length <= most_small_slots) return sort_small(words, offset, type.length, stride);
  // An alias may have been assigned to after its element was removed.
  for (uint64_t slot = offset; slot < offset + type.bits; slot += stride) {
    if (get_bits(words, slot, 1) != 0) continue;
    for (uint64_t done = 0; done < stride; done += 64)
      set_bits(words, slot + done, std::min<uint64_t>(64, stride - done), 0);
  }
  const auto belongs_before = [&](uint64_t a, uint64_t b) {
    for (uint64_t done = 0; done < stride; done += 64) {
      const uint64_t width = std::min<uint64_t>(64, stride - done);
      const Word x = get_bits(words, a + done, width);
      const Word y = get_bits(words, b + done, width);
      if (x != y) return x > y;
    }
    return false;
  };
  // Free slots, being zero, go last.
  insertion_sort(words, offset, type.length, stride, belongs_before);
}

}  // namespace vervet::ir
