#include "search/store/recent_states.hpp"

#include <algorithm>
#include <cstring>

#include "support/hash.hpp"

namespace vervet {
namespace {

/// The products do not wait for each other, as those of `hash_words` do.
Word quick_hash(const Word* state, size_t words) {
  Word sum = words % 2 == 1 ? state[words - 1] : 0;
  for (size_t i = 0; i + 1 < words; i += 2)
    sum += multiply_mix(state[i] ^ ((i + 1) * golden_ratio), state[i + 1] ^ ((i + 2) * golden_ratio));
  return multiply_mix(sum, golden_ratio) * golden_ratio;
}

size_t recent_slot_count(size_t words, const MemoryBudget& memory) {
  // Of wider states, too few would fit in the processor's own cache.
  constexpr size_t widest = 64;
  constexpr size_t most_slots = size_t{1} << 15;
  const size_t bytes = std::min(size_t{2} << 20, memory.left() / 128);
  return words > widest ? 0 : std::min(most_slots, bytes / (words * sizeof(Word)));
}

}  // namespace

/// The memory is taken now, because there may be none left when the cache is first needed.
RecentStates::RecentStates(size_t words, MemoryBudget& memory)
    : words_(words), slot_count_(recent_slot_count(words, memory)), slots_(&memory) {
  slots_.reserve(slot_count_ * words);
}

/// This is for states of `Words` words, or of any width where `Words` is 0.
template <size_t Words>
std::span<const Word> RecentStates::drop_repeats_of(std::span<const Word> states) {
  constexpr size_t ahead = 16;
  const size_t words = Words > 0 ? Words : words_;
  const size_t slot_count = slot_count_;
  kept_.resize(std::max(kept_.size(), states.size()));
  Word* out = kept_.data();
  if (slots_.empty()) {
    // Every slot must hold a state that was passed on, so the cache starts full of the first.
    while (slots_.size() < slot_count * words) slots_.insert(slots_.end(), states.data(), states.data() + words);
    out = std::copy_n(states.begin(), words, out);
    states = states.subspan(words);
  }
  const size_t count = states.size() / words;
  places_.resize(std::max(places_.size(), count + ahead));
  uint32_t* const places = places_.data();
  Word* const slots = slots_.data();
  for (size_t row = 0; row < count; ++row)
    places[row] = static_cast<uint32_t>(((quick_hash(&states[row * words], words) >> 32) * slot_count >> 32) * words);
  for (size_t row = 0; row < count; ++row) {
    for (size_t i = 0; i < words; i += 8) __builtin_prefetch(slots + places[row + ahead] + i);
    if (words > 2) __builtin_prefetch(slots + places[row + ahead] + words - 1);
    const Word* __restrict state = states.data() + (row * words);
    Word* __restrict slot = slots + places[row];
    Word difference = 0;
    for (size_t i = 0; i < words; ++i) difference |= slot[i] ^ state[i];
    std::memcpy(slot, state, words * sizeof(Word));
    std::memcpy(out, state, words * sizeof(Word));
    // A branch here would often be mispredicted, so every state is written, and kept only by being counted.
    out += difference != 0 ? words : 0;
  }
  return {kept_.data(), out};
}

std::span<const Word> RecentStates::drop_repeats(std::span<const Word> states) {
  if (slot_count_ == 0) return states;
  switch (words_) {
    case 1: return drop_repeats_of<1>(states);
    case 2: return drop_repeats_of<2>(states);
    case 3: return drop_repeats_of<3>(states);
    case 4: return drop_repeats_of<4>(states);
    case 5: return drop_repeats_of<5>(states);
    case 6: return drop_repeats_of<6>(states);
    case 7: return drop_repeats_of<7>(states);
    case 8: return drop_repeats_of<8>(states);
    default: return drop_repeats_of<0>(states);
  }
}

}  // namespace vervet
