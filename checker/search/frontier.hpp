// The states of each level of a search, and how those of one level are handed out to threads.
#pragma once

#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "search/store/id_range.hpp"
#include "support/memory.hpp"

namespace vervet {

/// The ids of the states of one level, as a sequence of ranges.
class Level {
 public:
  explicit Level(IdRange only) : only_(only) {}
  explicit Level(std::span<const IdRange> several) : several_(several) {}

  const IdRange* begin() const { return several_.empty() ? &only_ : several_.data(); }
  const IdRange* end() const { return begin() + (only_.empty() ? several_.size() : 1); }

 private:
  IdRange only_;
  std::span<const IdRange> several_;
};

/// The ids of the states of each level. In a depth-first search a level is a batch on the current path.
///
/// A deep search may have as many levels as states. Nearly all of those are one short range, which takes one word.
class Levels {
 public:
  explicit Levels(MemoryBudget& memory) : ranges(&memory), levels_(&memory), ends_(1, 0, &memory) {}

  size_t size() const { return levels_.size(); }
  Level operator[](size_t level) const {
    const uint64_t first = levels_[level] >> size_bits;
    const uint64_t size = levels_[level] & in_ranges;
    if (size != in_ranges) return Level(IdRange(first, first + size));
    return Level(std::span(ranges).first(ends_[first + 1]).subspan(ends_[first]));
  }
  /// Makes a level of the ranges that have been added since the last one. Returns false if there are none.
  bool close_level();
  void add_empty_level() { levels_.push_back(0); }
  /// For a depth-first search: takes up to `most` states from the top of the stack, and makes them the last level.
  void descend(BigVector<IdRange>& stack, uint64_t most);

  /// The ranges of the levels that do not fit in a word, and then those of the level that is not yet closed.
  BigVector<IdRange> ranges;

 private:
  static constexpr unsigned size_bits = 20;
  static constexpr uint64_t in_ranges = (uint64_t{1} << size_bits) - 1;

  /// Each has the first id of a level above its size, or else an index into `ends_` above `in_ranges`.
  std::pmr::deque<uint64_t> levels_;
  /// The positions in `ranges` between which the levels lie.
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
