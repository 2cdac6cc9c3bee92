// A direct-mapped cache of the states that one thread has inserted lately. Many successors repeat those of their
// neighbours, and a store drops these before it spends time on encoding them.
#pragma once

#include <span>
#include <vector>

#include "support/bits.hpp"
#include "support/memory.hpp"

namespace vervet {

class RecentStates {
 public:
  RecentStates(size_t words, MemoryBudget& memory);

  /// Returns the states that it does not have, which last until the next call, and remembers them.
  std::span<const Word> drop_repeats(std::span<const Word> states);
  void clear() { slots_.clear(); }
  /// Gives its memory back.
  void close() { slots_ = BigVector<Word>(slots_.get_allocator()); }

 private:
  template <size_t Words>
  std::span<const Word> drop_repeats_of(std::span<const Word> states);

  size_t words_;
  size_t slot_count_;
  BigVector<Word> slots_;
  std::vector<uint32_t> places_;
  std::vector<Word> kept_;
};

}  // namespace vervet
