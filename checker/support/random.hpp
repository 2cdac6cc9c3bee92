// Random numbers and text that are the same for one seed with every compiler, platform and release. The C++ standard
// fixes the Mersenne Twister and its seeding bit for bit, but not its distributions, so those are ours.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>

namespace vervet {

class Random {
 public:
  /// Streams with one seed and different purposes are independent.
  explicit Random(uint64_t seed, std::string_view purpose = {});

  uint64_t bits() { return engine_(); }
  /// A uniform choice from 0 to `limit` - 1. This and the functions below throw std::invalid_argument for an empty
  /// range.
  uint64_t below(uint64_t limit);
  /// A uniform choice from `low` to `high`, both included.
  int64_t between(int64_t low, int64_t high);
  bool one_in(uint64_t chances) { return below(chances) == 0; }

  /// Half the time this is an edge case: an end of the range, zero, a power of two, or a neighbour of one of those.
  int64_t number(int64_t low, int64_t high);
  /// The text is UTF-8. Its length is counted in code points, and chosen by `number`.
  std::string text(std::u32string_view alphabet, int64_t shortest, int64_t longest);
  /// UTF-8 from many scripts, with combining marks and characters beyond the BMP, and no control characters.
  std::string unicode(int64_t shortest, int64_t longest);

 private:
  std::mt19937_64 engine_;
};

/// A seed for a run that was given none. It is below 2^32, so it is short to type and every JSON reader keeps it exact.
uint64_t fresh_seed();

}  // namespace vervet
