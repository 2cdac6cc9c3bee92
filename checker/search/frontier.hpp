// The states of one round, handed out a batch at a time. Neighbours have many successors in common, so each thread
// works through one long stretch, and when that ends it takes the far half of the longest that is left.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "system/signature.hpp"

namespace vervet {

class Frontier {
 public:
  Frontier(std::span<const Range> ranges, uint32_t batch, unsigned threads = 1);

  /// Empty once all are taken.
  Range take(unsigned thread = 0);

 private:
  struct Stretch {
    const Range* range = nullptr;
    /// Into that range.
    uint32_t offset = 0;
    uint64_t left = 0;

    Range take(uint64_t most);
  };

  Stretch& stretch_of(unsigned thread) { return thread == 0 ? first_ : others_[thread - 1]; }
  void steal(Stretch& own);

  std::mutex mutex_;
  uint32_t batch_;
  /// Kept apart so that a round on one thread, of which there may be millions, allocates nothing.
  Stretch first_;
  std::vector<Stretch> others_;
};

}  // namespace vervet
