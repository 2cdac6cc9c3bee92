// Says which rank owns a state. A hash of the whole state sends nearly every successor to another rank. A hash of bits
// that few steps change keeps most successors where they were made (Lerda and Sisto, "Distributed-memory model checking
// with SPIN", 1999), but it may load the ranks unevenly, so the search can go back to the whole state.
#pragma once

#include <span>
#include <vector>

#include "search/cluster/cluster.hpp"
#include "search/symmetry.hpp"
#include "support/hash.hpp"

namespace vervet {

class Partition {
 public:
  /// It hashes the whole state.
  Partition(size_t words, unsigned ranks) : mask_(words, ~Word{0}), ranks_(ranks) {}

  /// Chooses the bits from random walks on rank 0. Every rank must call this. Throws as `Cluster::gather` does.
  void choose_bits(Cluster& cluster, const TransitionSystem& system, const Symmetry* symmetry, Budget& budget);
  /// Whether the whole state would share the states out much better, if the fullest rank has `most` of `all`.
  bool is_uneven(uint64_t most, uint64_t all) const;

  unsigned owner_of(std::span<const Word> state) const {
    // It must have nothing in common with the store's hash, or each rank would fill only a part of its table.
    Word hash = 0x452821E638D01377;
    for (size_t i = 0; i < state.size(); ++i) hash = multiply_mix(hash ^ (state[i] & mask_[i]), 0xA0761D6478BD642F);
    return static_cast<unsigned>(((hash * golden_ratio) >> 32) * ranks_ >> 32);
  }

 private:
  std::vector<Word> mask_;
  unsigned ranks_;
};

}  // namespace vervet
