#include "search/frontier.hpp"

#include <algorithm>

namespace vervet {

bool Levels::close_level() {
  const size_t count = ranges.size() - ends_.back();
  if (count == 0) return false;
  const IdRange last = ranges.back();
  if (count == 1 && last.size() < in_ranges && last.begin <= UINT64_MAX >> size_bits) {
    levels_.push_back((last.begin << size_bits) | last.size());
    ranges.pop_back();
  } else {
    ends_.push_back(ranges.size());
    levels_.push_back(((ends_.size() - 2) << size_bits) | in_ranges);
  }
  return true;
}

void Levels::descend(BigVector<IdRange>& stack, uint64_t most) {
  IdRange& top = stack.back();
  const IdRange batch{top.begin, top.begin + std::min(most, top.size())};
  top.begin = batch.end;
  levels_.resize(stack.size() - 1);
  ranges.push_back(batch);
  close_level();
}

bool has_states(BigVector<IdRange>& stack) {
  while (!stack.empty() && stack.back().empty()) stack.pop_back();
  return !stack.empty();
}

template <class Run>
Frontier<Run>::Frontier(std::span<const Run> ranges, uint32_t batch_size, unsigned threads)
    : batch_size_(batch_size), first_{ranges.data(), 0, count_ids(ranges)}, others_(threads - 1) {}

template <class Run>
Run Frontier<Run>::Segment::take(uint64_t most) {
  if (left == 0) return {};
  while (offset == range->size()) {
    ++range;
    offset = 0;
  }
  using Id = decltype(Run::begin);
  const uint64_t count = std::min({most, left, range->size() - offset});
  const uint64_t begin = range->begin + offset;
  offset += count;
  left -= count;
  return {static_cast<Id>(begin), static_cast<Id>(begin + count)};
}

template <class Run>
void Frontier<Run>::steal(Segment& own) {
  Segment* longest = &first_;
  for (Segment& other : others_) {
    if (other.left > longest->left) longest = &other;
  }
  const uint64_t kept = longest->left / 2 / batch_size_ * batch_size_;
  own = *longest;
  for (uint64_t skipped = 0; skipped < kept;) skipped += own.take(kept - skipped).size();
  if (longest != &own) longest->left = kept;
}

template <class Run>
Run Frontier<Run>::take(unsigned thread) {
  if (others_.empty()) return first_.take(batch_size_);
  const std::scoped_lock lock(mutex_);
  Segment& own = thread == 0 ? first_ : others_[thread - 1];
  if (own.left == 0) steal(own);
  return own.take(batch_size_);
}

template class Frontier<Range>;
template class Frontier<IdRange>;

}  // namespace vervet
