// Numbers the parts into which an encoding cuts states. It is a StateTable of parts, behind a small cache for each
// thread, which has most of them because a step changes few parts of a state.
#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "search/store/state_table.hpp"
#include "support/hash.hpp"

namespace vervet {

using StatePart = std::array<Word, 2>;

/// What is not described here works as it does in Encoding.
class PartTable {
 public:
  PartTable(StateTable::Ids ids, MemoryBudget& memory, const std::atomic<bool>* give_up)
      : parts_(8 * sizeof(StatePart), StateTable::most_states, memory, give_up, ids) {}

  /// Calls `for_each_part(number)`, which calls `number(part, place)` for each of `count` parts. The part's id is
  /// written to that place of `ids`, an array of 32-bit numbers. Returns false if `make_room` must come first.
  template <class ForEachPart>
  bool intern(size_t thread, size_t count, void* ids, const ForEachPart& for_each_part) {
    Scratch& own = scratch_[thread];
    if (own.missed.size() < count) {
      own.missed.resize(count);
      own.places.resize(count);
      own.ids.resize(count);
    }
    CachedPart* const cache = own.cache.data();
    StatePart* const missed = own.missed.data();
    uint32_t* const places = own.places.data();
    const auto put_id = [ids](size_t place, uint32_t id) {
      std::memcpy(static_cast<char*>(ids) + (place * sizeof id), &id, sizeof id);
    };
    size_t misses = 0;
    for_each_part([&](const StatePart& part, size_t place) {
      const CachedPart known = cache[cache_slot(part)];
      put_id(place, known.id);
      // A branch here would often be mispredicted, so every part is written, and kept only by being counted.
      missed[misses] = part;
      places[misses] = static_cast<uint32_t>(place);
      misses += ((known.part[0] ^ part[0]) | (known.part[1] ^ part[1]) | known.is_empty) != 0 ? 1 : 0;
    });
    if (!parts_.insert(own.writer, reinterpret_cast<const Word*>(missed), misses, own.ids.data())) return false;
    for (size_t i = 0; i < misses; ++i) {
      put_id(places[i], number_of(own.ids[i]));
      cache[cache_slot(missed[i])] = {missed[i], number_of(own.ids[i]), 0};
    }
    return true;
  }

  std::optional<StateId> find(const StatePart& part) const { return parts_.find(part.data()); }
  const uint8_t* bytes_of(StateId id) const { return parts_.bytes_of(id); }
  uint32_t id_end() const { return parts_.id_end(); }
  size_t table_bytes() const { return id_end() * (sizeof(StatePart) + StateTable::usual_slot_bytes); }

  void prepare_for(size_t threads) {
    while (scratch_.size() < threads)
      scratch_.push_back({parts_.new_writer(), std::vector<CachedPart>(size_t{1} << cache_bits)});
  }
  void set_shared(bool shared) { parts_.set_shared(shared); }
  void make_room(ThreadPool& pool) {
    if (!parts_.make_room(pool)) throw std::bad_alloc();
  }
  void close() { parts_.close(); }

 private:
  static constexpr unsigned cache_bits = 12;

  struct CachedPart {
    StatePart part{};
    uint32_t id = 0;
    uint32_t is_empty = 1;
  };
  struct Scratch {
    StateTable::Writer& writer;
    std::vector<CachedPart> cache;
    /// The parts that the cache does not have, and the places where their ids belong.
    std::vector<StatePart> missed;
    std::vector<uint32_t> places;
    std::vector<StateId> ids;
  };

  static size_t cache_slot(const StatePart& part) {
    return fibonacci_hash(part[0] + (std::rotl(part[1], 23) * golden_ratio), cache_bits);
  }

  StateTable parts_;
  std::deque<Scratch> scratch_;
};

}  // namespace vervet
