// The states of each level of a search, and how those of one level are handed out to threads.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "support/memory.hpp"
#include "system/signature.hpp"

namespace vervet {

/// The ids of the states of each level. In a depth-first search a level is a batch on the current path.
class Levels {
 public:
  explicit Levels(MemoryBudget& memory) : ranges(&memory), ends_(&memory) {}

  size_t size() const { return ends_.size(); }
  std::span<const Range> operator[](size_t level) const {
    return std::span(ranges).first(ends_[level]).subspan(level == 0 ? 0 : ends_[level - 1]);
  }
  /// Makes a level of the ranges that have been added since the last one. Returns false if there are none.
  bool close_level();
  void add_empty_level() { ends_.push_back(static_cast<uint32_t>(ranges.size())); }
  /// For a depth-first search: takes up to `most` states from the top of the stack, and makes them the last level.
  void descend(BigVector<Range>& stack, uint32_t most);

  BigVector<Range> ranges;

 private:
  BigVector<uint32_t> ends_;
};

/// Drops the depths that are done from the top of a depth-first stack, and returns whether any is left.
bool has_states(BigVector<Range>& stack);
uint64_t count_ids(std::span<const Range> ranges);

/// Hands out a level a batch at a time, by work stealing. Neighbouring states have many successors in common, so each
/// thread works through one long segment. When that ends, it takes the far half of the longest one that is left.
class Frontier {
 public:
  Frontier(std::span<const Range> ranges, uint32_t batch_size, unsigned threads = 1);

  /// Returns an empty range once all the states are taken.
  Range take(unsigned thread = 0);

 private:
  /// The `left` ids that begin at position `offset` of `*range`, and go on through the ranges after it.
  struct Segment {
    const Range* range = nullptr;
    uint32_t offset = 0;
    uint64_t left = 0;

    Range take(uint64_t most);
  };

  void steal(Segment& own);

  std::mutex mutex_;
  uint32_t batch_size_;
  /// The first thread's segment is kept apart, because rounds on one thread may be millions, and should not allocate.
  Segment first_;
  std::vector<Segment> others_;
};

}  // namespace vervet
