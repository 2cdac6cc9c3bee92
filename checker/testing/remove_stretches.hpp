// Shortens a failing sequence by cutting stretches out of it, long ones first, as in delta debugging (Zeller and
// Hildebrandt, 2002). It knows nothing of what the sequence holds.
#pragma once

#include <algorithm>
#include <cstddef>

namespace vervet {

/// `size()` is the present length. `try_without(begin, end)` tries the sequence without those items, keeps that if it
/// still fails, and says whether it did. Returns whether anything was removed.
template <class Size, class TryWithout>
bool remove_stretches(const Size& size, const TryWithout& try_without) {
  bool removed = false;
  for (size_t width = size(); width > 0; width = width > 4 ? width / 2 : width - 1) {
    // Short stretches are tried at every offset, so that steps which cancel each other can go together.
    const size_t stride = width > 4 ? width : 1;
    for (size_t begin = 0; begin + width <= size();) {
      if (try_without(begin, begin + width)) {
        removed = true;
      } else {
        begin += stride;
      }
    }
  }
  return removed;
}

}  // namespace vervet
