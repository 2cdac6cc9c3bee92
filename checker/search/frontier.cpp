#include "search/frontier.hpp"

#include <algorithm>

namespace vervet {

bool Levels::close_level() {
  if (ranges.size() == (ends_.empty() ? 0 : ends_.back())) return false;
  ends_.push_back(static_cast<uint32_t>(ranges.size()));
  return true;
}

void Levels::descend(BigVector<Range>& stack, uint32_t most) {
  Range& top = stack.back();
  const Range batch{top.begin, top.begin + std::min(most, top.size())};
  top.begin = batch.end;
  ends_.resize(stack.size() - 1);
  ranges.resize(ends_.empty() ? 0 : ends_.back());
  ranges.push_back(batch);
  close_level();
}

bool has_states(BigVector<Range>& stack) {
  while (!stack.empty() && stack.back().empty()) stack.pop_back();
  return !stack.empty();
}

uint64_t count_ids(std::span<const Range> ranges) {
  uint64_t count = 0;
  for (const Range range : ranges) count += range.size();
  return count;
}

Frontier::Frontier(std::span<const Range> ranges, uint32_t batch_size, unsigned threads)
    : batch_size_(batch_size), first_{ranges.data(), 0, count_ids(ranges)}, others_(threads - 1) {}

Range Frontier::Segment::take(uint64_t most) {
  if (left == 0) return {};
  while (offset == range->size()) {
    ++range;
    offset = 0;
  }
  const auto count = static_cast<uint32_t>(std::min({most, left, uint64_t{range->size() - offset}}));
  const uint32_t begin = range->begin + offset;
  offset += count;
  left -= count;
  return {begin, begin + count};
}

void Frontier::steal(Segment& own) {
  Segment* longest = &first_;
  for (Segment& other : others_) {
    if (other.left > longest->left) longest = &other;
  }
  const uint64_t kept = longest->left / 2 / batch_size_ * batch_size_;
  own = *longest;
  for (uint64_t skipped = 0; skipped < kept;) skipped += own.take(kept - skipped).size();
  if (longest != &own) longest->left = kept;
}

Range Frontier::take(unsigned thread) {
  if (others_.empty()) return first_.take(batch_size_);
  const std::scoped_lock lock(mutex_);
  Segment& own = thread == 0 ? first_ : others_[thread - 1];
  if (own.left == 0) steal(own);
  return own.take(batch_size_);
}

}  // namespace vervet
