// The states of each level of a search, and how those of one level are handed out to threads.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "search/store/id_range.hpp"
#include "support/memory.hpp"

namespace vervet {

/// The ids of the states of each level. In a depth-first search a level is a batch on the current path.
class Levels {
 public:
  explicit Levels(MemoryBudget& memory) : ranges(&memory), ends_(&memory) {}

  size_t size() const { return ends_.size(); }
  std::span<const IdRange> operator[](size_t level) const {
    return std::span(ranges).first(ends_[level]).subspan(level == 0 ? 0 : ends_[level - 1]);
  }
  /// Makes a level of the ranges that have been added since the last one. Returns false if there are none.
  bool close_level();
  void add_empty_level() { ends_.push_back(ranges.size()); }
  /// For a depth-first search: takes up to `most` states from the top of the stack, and makes them the last level.
  void descend(BigVector<IdRange>& stack, uint64_t most);

  BigVector<IdRange> ranges;

 private:
  BigVector<size_t> ends_;
};

/// Drops the depths that are done from the top of a depth-first stack, and returns whether any is left.
bool has_states(BigVector<IdRange>& stack);

template <class Runs>
uint64_t count_ids(const Runs& runs) {
  uint64_t count = 0;
  for (const auto run : runs) count += run.size();
  return count;
}

/// Hands out a level a batch at a time, by work stealing. Neighbouring states have many successors in common, so each
/// thread works through one long segment. When that ends, it takes the far half of the longest one that is left.
/// A `Run` is an IdRange, or a Range where the store is not compact.
template <class Run>
class Frontier {
 public:
  Frontier(std::span<const Run> ranges, uint32_t batch_size, unsigned threads = 1);

  /// Returns an empty range once all the states are taken.
  Run take(unsigned thread = 0);

 private:
  /// The `left` ids that begin at position `offset` of `*range`, and go on through the ranges after it.
  struct Segment {
    const Run* range = nullptr;
    uint64_t offset = 0;
    uint64_t left = 0;

    Run take(uint64_t most);
  };

  void steal(Segment& own);

  std::mutex mutex_;
  uint32_t batch_size_;
  /// The first thread's segment is kept apart, because rounds on one thread may be millions, and should not allocate.
  Segment first_;
  std::vector<Segment> others_;
};

template <class Runs, class... Sizes>
Frontier(const Runs&, Sizes...) -> Frontier<typename Runs::value_type>;

}  // namespace vervet
