// Rebuilds traces without parent pointers. A state of one level has a predecessor in the level before, so expanding
// the levels again, last to first, finds a way back. Taking the least predecessor makes it the same way every time.
#pragma once

#include "search/store/store.hpp"
#include "search/symmetry.hpp"
#include "search/watcher.hpp"
#include "system/trace.hpp"

namespace vervet {

/// The ids of the states of each level. In a depth-first search a level is a batch on the current path.
class Levels {
 public:
  explicit Levels(MemoryBudget& memory) : ranges(&memory), ends_(&memory) {}

  size_t size() const { return ends_.size(); }
  std::span<const Range> operator[](size_t level) const {
    return std::span(ranges).first(ends_[level]).subspan(level == 0 ? 0 : ends_[level - 1]);
  }
  /// Makes a level of the ranges that have been added since the last one, unless there are none.
  bool close_level();
  void keep_first(size_t levels);

  BigVector<Range> ranges;

 private:
  BigVector<uint32_t> ends_;
};

/// One pass serves all the sightings. The symmetry is null where there is no reduction.
std::vector<Trace> reconstruct_trace(const System& system, const Symmetry* symmetry, const Store& store,
                                     const Levels& levels, std::span<const Sighting> sightings, ThreadPool& pool);

}  // namespace vervet
