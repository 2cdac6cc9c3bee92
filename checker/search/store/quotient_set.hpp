// A concurrent set of keys that stores only the bits which a key's place does not imply (Cleary, "Compact hash tables
// using bidirectional linear probing", 1984). A key's first word is scrambled one-to-one. The high bits of the result
// choose a bucket, and the bucket keeps the other bits, so keys are still compared exactly.
//
// A key whose bucket is full goes on to a smaller table, and from there to a smaller one (Broder and Karlin,
// "Multilevel adaptive hashing", 1990). So a slot needs no bits to say how far it is from home, and nine tenths of
// the slots fill before a key finds no place.
#pragma once

#include <atomic>
#include <vector>

#include "support/bits.hpp"
#include "support/memory.hpp"

namespace vervet {

class QuotientSet {
 public:
  /// About how many bytes a key takes in a full set of this many keys.
  static double bytes_per_key(size_t bits, uint64_t keys);

  /// A key is `words_for(bits)` words, whose bits from `bits` up are zero. The set takes up to `bytes`, and never
  /// grows.
  QuotientSet(size_t bits, size_t bytes, MemoryBudget& memory);

  struct Inserted {
    /// How many of the keys it got through, and how many of those were new.
    size_t seen = 0;
    size_t added = 0;
  };

  /// Adds the keys in order, and copies the new ones to `added` unless that is null. It stops at a new key for which
  /// there is no place, or which would be one more than `most`. `shared` says whether other threads may be inserting.
  Inserted insert(const Word* keys, size_t count, size_t most, Word* added, bool shared);
  bool contains(const Word* key) const;

  size_t bits() const { return bits_; }

 private:
  /// A bucket starts with a byte that counts its keys and holds its lock. A tag of one byte for each slot follows, and
  /// then the other bits of each slot, which are its "rest".
  struct Table {
    std::atomic<Word>* words = nullptr;
    uint64_t buckets = 0;
    uint32_t bucket_words = 0;
    uint32_t slots = 0;
    /// The bits of a rest that come from the key's first word, and all its bits.
    uint32_t head_bits = 0;
    uint32_t rest_bits = 0;
  };
  template <size_t Words>
  class Access;

  static Table lay_out(size_t bits, size_t bytes);

  size_t bits_;
  Pages pages_;
  std::vector<Table> tables_;
};

}  // namespace vervet
