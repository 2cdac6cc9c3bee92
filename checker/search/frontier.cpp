#include "search/frontier.hpp"

#include <algorithm>

namespace vervet {

Frontier::Frontier(std::span<const Range> ranges, uint32_t batch, unsigned threads)
    : batch_(batch), others_(threads - 1) {
  first_.range = ranges.data();
  for (const Range range : ranges) first_.left += range.size();
}

Range Frontier::Stretch::take(uint64_t most) {
  if (left == 0) return {};
  for (; offset == range->size(); offset = 0) ++range;
  const auto count = static_cast<uint32_t>(std::min({most, left, uint64_t{range->size() - offset}}));
  const uint32_t begin = range->begin + offset;
  offset += count;
  left -= count;
  return {begin, begin + count};
}

void Frontier::steal(Stretch& own) {
  Stretch* longest = &first_;
  for (Stretch& other : others_) longest = other.left > longest->left ? &other : longest;
  const uint64_t kept = longest->left / 2 / batch_ * batch_;
  own = *longest;
  for (uint64_t skipped = 0; skipped < kept;) skipped += own.take(kept - skipped).size();
  if (longest != &own) longest->left = kept;
}

Range Frontier::take(unsigned thread) {
  if (others_.empty()) return first_.take(batch_);
  const std::scoped_lock lock(mutex_);
  Stretch& own = stretch_of(thread);
  if (own.left == 0) steal(own);
  return own.take(batch_);
}

}  // namespace vervet
