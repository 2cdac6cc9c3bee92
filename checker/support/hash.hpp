// Fast hash functions for tables and caches. They may change, so nothing that is saved or seeded may depend on them.
#pragma once

#include <cstdint>
#include <span>

#include "support/bits.hpp"

namespace vervet {

/// 2^64 divided by the golden ratio. Its multiples are spread evenly over the words.
inline constexpr Word golden_ratio = 0x9E3779B97F4A7C15;

/// A slot in a table of 2^bits slots (Knuth, The Art of Computer Programming, section 6.4).
constexpr size_t fibonacci_hash(Word key, unsigned bits) { return (key * golden_ratio) >> (64 - bits); }

/// The same for a key of several words. It is good enough for a cache or a filter, where a collision costs little.
constexpr size_t fibonacci_hash(std::span<const Word> key, unsigned bits) {
  Word mixed = 0;
  for (const Word word : key) mixed = (mixed + word) * golden_ratio;
  return mixed >> (64 - bits);
}

/// Combines the two halves of the full product, so that each bit of the result depends on all of the input.
inline Word multiply_mix(Word a, Word b) {
  __extension__ const unsigned __int128 product = static_cast<unsigned __int128>(a) * b;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> 64);
}

/// A hash whose high and low bits are both usable, for a key of a few words.
inline Word hash_words(std::span<const Word> key) {
  Word hash = 0x243F6A8885A308D3;
  for (const Word word : key) hash = multiply_mix(hash ^ word, golden_ratio);
  return multiply_mix(hash, 0xD6E8FEB86659FD93);
}

}  // namespace vervet
