#include "search/store/tree_compression.hpp"

#include <bit>
#include <cstring>

#include "support/hash.hpp"

namespace vervet {
namespace {

constexpr unsigned part_cache_bits = 12;

size_t cache_slot(const std::array<Word, 2>& part) {
  return fibonacci_hash(part[0] + (std::rotl(part[1], 23) * golden_ratio), part_cache_bits);
}

void put_id(Word* compressed, size_t place, uint32_t id) {
  std::memcpy(reinterpret_cast<char*>(compressed) + (place * sizeof id), &id, sizeof id);
}

}  // namespace

TreeCompression::TreeCompression(size_t words, MemoryBudget& memory, const std::atomic<bool>* give_up)
    : words_(words),
      parts_per_state_((words + 1) / 2),
      compressed_words_(words_for(32 * parts_per_state_)),
      parts_(part_words * 64, StateTable::most_states, memory, give_up) {}

size_t TreeCompression::table_bytes() const { return parts_.id_end() * (sizeof(Part) + StateTable::usual_slot_bytes); }

void TreeCompression::make_room(ThreadPool& pool) {
  if (!parts_.make_room(pool)) throw std::bad_alloc();
}

void TreeCompression::prepare_for(size_t threads) {
  while (scratch_.size() < threads)
    scratch_.push_back({parts_.new_writer(), std::vector<CachedPart>(size_t{1} << part_cache_bits)});
}

const Word* TreeCompression::encode(size_t thread, const Word* states, size_t count) {
  auto& [writer, cache, compressed, missed, places, ids] = scratch_[thread];
  // An odd number of parts leaves half a word over, which stays zero.
  compressed.resize(std::max(compressed.size(), count * compressed_words_));
  missed.clear();
  places.clear();
  for (size_t row = 0; row < count; ++row) {
    for (size_t index = 0; index < parts_per_state_; ++index) {
      const Part part = part_of(states + (row * words_), index);
      const CachedPart& known = cache[cache_slot(part)];
      const size_t place = (row * compressed_words_ * 2) + index;
      put_id(compressed.data(), place, known.id);
      const Word difference = (known.part[0] ^ part[0]) | (known.part[1] ^ part[1]);
      if (difference == 0 && known.id != UINT32_MAX) continue;
      missed.push_back(part);
      places.push_back(place);
    }
  }
  ids.resize(missed.size());
  if (!parts_.insert(writer, reinterpret_cast<const Word*>(missed.data()), missed.size(), ids.data())) return nullptr;
  for (size_t i = 0; i < missed.size(); ++i) {
    put_id(compressed.data(), places[i], number_of(ids[i]));
    cache[cache_slot(missed[i])] = {missed[i], number_of(ids[i])};
  }
  return compressed.data();
}

std::vector<Word> TreeCompression::find(const Word* state) const {
  std::vector<Word> compressed(compressed_words_);
  for (size_t index = 0; index < parts_per_state_; ++index) {
    const std::optional<StateId> id = parts_.find(part_of(state, index).data());
    if (!id) return {};
    put_id(compressed.data(), index, number_of(*id));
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
