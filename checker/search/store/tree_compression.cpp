#include "search/store/tree_compression.hpp"

#include <cstring>

namespace vervet {

TreeCompression::TreeCompression(size_t words, MemoryBudget& memory, const std::atomic<bool>* give_up)
    : words_(words),
      parts_per_state_((words + 1) / 2),
      compressed_words_(words_for(32 * parts_per_state_)),
      parts_(StateTable::Ids::InRuns, memory, give_up) {}

void TreeCompression::prepare_for(size_t threads) {
  parts_.prepare_for(threads);
  compressed_.resize(std::max(compressed_.size(), threads));
}

const Word* TreeCompression::encode(size_t thread, const Word* states, size_t count) {
  std::vector<Word>& compressed = compressed_[thread];
  // An odd number of parts leaves half a word over, which stays zero.
  compressed.resize(std::max(compressed.size(), count * compressed_words_));
  const auto for_each_part = [=, words = words_, places = 2 * compressed_words_](const auto& number) {
    for (size_t row = 0; row < count; ++row) {
      const Word* state = states + (row * words);
      for (size_t index = 0; index < words / 2; ++index)
        number({state[2 * index], state[(2 * index) + 1]}, (row * places) + index);
      if (words % 2 == 1) number({state[words - 1], 0}, (row * places) + (words / 2));
    }
  };
  return parts_.intern(thread, count * parts_per_state_, compressed.data(), for_each_part) ? compressed.data()
                                                                                           : nullptr;
}

std::vector<Word> TreeCompression::find(const Word* state) const {
  std::vector<Word> compressed(compressed_words_);
  for (size_t index = 0; index < parts_per_state_; ++index) {
    const std::optional<StateId> id = parts_.find(part_of(state, index));
    if (!id) return {};
    set_bits(compressed.data(), 32 * index, 32, number_of(*id));
  }
  return compressed;
}

void TreeCompression::decode(Word* rows, size_t count) const {
  // This goes backwards, so that no id is overwritten before it is read.
  for (size_t row = count; row-- > 0;) {
    Word* state = rows + (row * words_);
    for (size_t index = parts_per_state_; index-- > 0;) {
      const Word ids = rows[(row * compressed_words_) + (index / 2)];
      const uint8_t* part = parts_.bytes_of(static_cast<StateId>(ids >> (32 * (index % 2))));
      std::memcpy(state + (2 * index), part, sizeof(Word));
      if ((2 * index) + 1 < words_) std::memcpy(state + (2 * index) + 1, part + sizeof(Word), sizeof(Word));
    }
  }
}

}  // namespace vervet
