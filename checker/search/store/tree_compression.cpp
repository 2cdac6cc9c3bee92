#include "search/store/tree_compression.hpp"

#include <cstring>

namespace vervet {
namespace {

constexpr unsigned cache_bits = 12;

size_t cache_slot(const std::array<Word, 2>& part) {
  return ((part[0] * 0x9E3779B97F4A7C15) + (std::rotl(part[1], 23) * 0xD6E8FEB86659FD93)) >> (64 - cache_bits);
}

void put_id(Word* folded, size_t place, uint32_t id) {
  std::memcpy(reinterpret_cast<char*>(folded) + (place * sizeof id), &id, sizeof id);
}

}  // namespace

TreeCompression::TreeCompression(size_t words, MemoryBudget& memory)
    : words_(words),
      parts_per_state_((words + 1) / 2),
      folded_words_(words_for(32 * parts_per_state_)),
      // Parts are read straight from their log.
      parts_(part_words * 64, Store::most_states, memory, Store::no_trial) {}

size_t TreeCompression::table_bytes() const { return parts_.id_end() * (sizeof(Part) + Store::usual_slot_bytes); }

void TreeCompression::make_room(ThreadPool& pool) {
  if (!parts_.make_room(pool)) throw std::bad_alloc();
}

void TreeCompression::prepare_for(size_t threads) {
  while (scratch_.size() < threads)
    scratch_.push_back({parts_.new_writer(), std::vector<Remembered>(size_t{1} << cache_bits)});
}

const Word* TreeCompression::encode(size_t thread, const Word* states, size_t count) {
  auto& [writer, cache, folded, missed, places, ids] = scratch_[thread];
  // An odd id leaves half a word, which stays zero.
  folded.resize(std::max(folded.size(), count * folded_words_));
  missed.clear();
  places.clear();
  for (size_t row = 0; row < count; ++row) {
    for (size_t index = 0; index < parts_per_state_; ++index) {
      const Part part = part_of(states + (row * words_), index);
      const Remembered& known = cache[cache_slot(part)];
      const size_t place = (row * folded_words_ * 2) + index;
      put_id(folded.data(), place, known.id);
      if (((known.part[0] ^ part[0]) | (known.part[1] ^ part[1])) == 0 && known.id != UINT32_MAX) continue;
      missed.push_back(part);
      places.push_back(place);
    }
  }
  ids.resize(missed.size());
  if (!parts_.insert(writer, reinterpret_cast<const Word*>(missed.data()), missed.size(), ids.data())) return nullptr;
  for (size_t i = 0; i < missed.size(); ++i) {
    put_id(folded.data(), places[i], number_of(ids[i]));
    cache[cache_slot(missed[i])] = {missed[i], number_of(ids[i])};
  }
  return folded.data();
}

std::vector<Word> TreeCompression::find(const Word* state) const {
  std::vector<Word> folded(folded_words_);
  for (size_t index = 0; index < parts_per_state_; ++index) {
    const std::optional<StateId> id = parts_.find(part_of(state, index).data());
    if (!id) return {};
    put_id(folded.data(), index, number_of(*id));
  }
  return folded;
}

void TreeCompression::decode(Word* rows, size_t count) const {
  // From the end, so that no id is overwritten before it is read.
  for (size_t row = count; row-- > 0;) {
    Word* state = rows + (row * words_);
    for (size_t index = parts_per_state_; index-- > 0;) {
      const Word ids = rows[(row * folded_words_) + (index / 2)];
      const uint8_t* part = parts_.bytes_of(static_cast<StateId>(ids >> (32 * (index % 2))));
      std::memcpy(state + (2 * index), part, sizeof(Word));
      if ((2 * index) + 1 < words_) std::memcpy(state + (2 * index) + 1, part + sizeof(Word), sizeof(Word));
    }
  }
}

}  // namespace vervet
