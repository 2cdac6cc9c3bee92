#include "support/random.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include "support/text.hpp"

namespace vervet {
namespace {

struct Block {
  char32_t first;
  char32_t last;
};

// Runs of assigned code points. Any change here changes what stored seeds mean.
constexpr std::array<Block, 20> scripts{{
    {0x20, 0x7E},        // ASCII
    {0x20, 0x2F},        // its space and punctuation, which break quoting
    {0xC0, 0x17F},       // accented Latin
    {0x3B1, 0x3C9},      // Greek
    {0x410, 0x44F},      // Cyrillic
    {0x5D0, 0x5EA},      // Hebrew
    {0x621, 0x63A},      // Arabic
    {0x905, 0x939},      // Devanagari
    {0xE01, 0xE2E},      // Thai
    {0x10D0, 0x10F0},    // Georgian
    {0x2010, 0x2027},    // dashes and quotes
    {0x2200, 0x22FF},    // mathematical operators
    {0x3041, 0x3096},    // Hiragana
    {0x4E00, 0x9FA5},    // Han
    {0xAC00, 0xD7A3},    // Hangul
    {0xFF01, 0xFF5E},    // full-width forms
    {0x10330, 0x1034A},  // Gothic
    {0x1D400, 0x1D433},  // mathematical bold
    {0x1F600, 0x1F64F},  // emoticons
    {0x20000, 0x2A6D6},  // Han, extension B
}};
constexpr Block combining_marks{0x300, 0x344};

std::mt19937_64 seeded(uint64_t seed, std::string_view purpose) {
  std::vector<uint32_t> words{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
  for (const char byte : purpose) words.push_back(static_cast<unsigned char>(byte));
  std::seed_seq sequence(words.begin(), words.end());
  return std::mt19937_64(sequence);
}

}  // namespace

Random::Random(uint64_t seed, std::string_view purpose) : engine_(seeded(seed, purpose)) {}

uint64_t Random::below(uint64_t limit) {
  if (limit == 0) throw std::invalid_argument("there is nothing to draw from");
  // Rejecting the lowest 2^64 mod `limit` numbers leaves equally many for each remainder.
  const uint64_t rejected = -limit % limit;
  uint64_t sample = bits();
  while (sample < rejected) sample = bits();
  return sample % limit;
}

int64_t Random::between(int64_t low, int64_t high) {
  if (high < low) throw std::invalid_argument("the range to draw from is empty");
  const uint64_t span = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  return static_cast<int64_t>(static_cast<uint64_t>(low) + (span == UINT64_MAX ? bits() : below(span + 1)));
}

int64_t Random::number(int64_t low, int64_t high) {
  if (high <= low) return between(low, high);
  switch (below(16)) {
    case 0:
    case 1: return low;
    case 2:
    case 3: return high;
    case 4: return low + 1;
    case 5: return high - 1;
    case 6: return std::clamp(between(-1, 1), low, high);
    case 7: {
      int64_t power = int64_t{1} << below(63);
      power += between(-1, 1);
      if (low < 0 && one_in(2)) power = -power;
      if (power >= low && power <= high) return power;
      break;
    }
    default: break;
  }
  return between(low, high);
}

std::string Random::text(std::u32string_view alphabet, int64_t shortest, int64_t longest) {
  std::string result;
  for (int64_t left = number(shortest, longest); left > 0; --left) {
    append_character(result, alphabet[below(alphabet.size())]);
  }
  return result;
}

std::string Random::unicode(int64_t shortest, int64_t longest) {
  std::string result;
  Block script{};
  for (int64_t left = number(shortest, longest); left > 0; --left) {
    if (result.empty() || one_in(3)) script = scripts[below(scripts.size())];
    const Block block = !result.empty() && one_in(8) ? combining_marks : script;
    append_character(result, static_cast<char32_t>(between(block.first, block.last)));
  }
  return result;
}

uint64_t fresh_seed() { return std::random_device()(); }

}  // namespace vervet
