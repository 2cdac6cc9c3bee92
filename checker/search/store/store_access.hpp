// Looking states up in a Store, which is where a search spends most of its time. Only store.cpp includes this.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "search/store/bucket.hpp"
#include "search/store/store.hpp"

namespace vervet {
namespace store_detail {

/// How many states go through each stage of an insertion together, so that their cache misses overlap.
inline constexpr uint32_t block = 2048;
inline constexpr size_t recent_slots = size_t{1} << 15;

/// The states of a block that are still to be settled, with their hashes.
struct Queries {
  size_t count;
  std::array<uint32_t, block> rows;
  std::array<uint64_t, block> codes;
};

template <class T>
T read(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void write(uint8_t* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

inline uint64_t fold_multiply(uint64_t a, uint64_t b) {
  __extension__ const unsigned __int128 product = static_cast<unsigned __int128>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

}  // namespace store_detail

/// The store's hot code, for states of so many words, or of any number where that is 0.
/// It holds copies of the store's fields, which the compiler can then keep in registers.
template <size_t Words>
class Store::Access {
 public:
  explicit Access(const Store& store)
      : log_(store.log_.as<uint8_t>()),
        table_(store.table_.as<Bucket>()),
        any_words_(store.words_),
        bytes_(store.state_bytes_),
        buckets_(store.buckets_),
        id_mask_(store.id_mask_),
        shared_(store.shared_) {}

  void load(Range ids, Word* out) const {
    for (uint32_t id = ids.begin; id < ids.end; ++id) {
      for (size_t i = 0; i + 1 < words(); ++i) *out++ = store_detail::read<Word>(entry(id) + (i * 8));
      *out++ = last_word(entry(id));
    }
  }

  std::optional<StateId> find(const Word* state) const {
    const uint32_t id = find(state, hash(state), [](std::atomic<uint32_t>&) { return absent; });
    return id != absent ? std::optional(StateId{id}) : std::nullopt;
  }

  bool insert(Store& store, Writer& writer, const Word* states, uint32_t count, StateId* ids) const {
    store_detail::Queries queries;
    for (uint32_t first = 0; first < count; first += store_detail::block) {
      ask(queries, states, {first, std::min(count, first + store_detail::block)},
          ids == nullptr ? std::span(writer.recent_) : std::span<Word>());
      drop_known(queries, states, ids);
      // Claiming a slot would otherwise wait, one bucket at a time, for the other cores to give up their copies.
      for (size_t k = 0; shared_ && k < queries.count; ++k) __builtin_prefetch(&table_[home(queries.codes[k])], 1);
      for (size_t k = 0; k < queries.count; ++k) {
        const uint32_t id = add(store, writer, states + (queries.rows[k] * words()), queries.codes[k]);
        if (id == absent) return false;
        if (ids != nullptr) ids[queries.rows[k]] = StateId{id};
      }
    }
    return true;
  }

  uint32_t add(Store& store, Writer& writer, const Word* state, uint64_t code) const {
    return find(state, code, [&](std::atomic<uint32_t>& slot) {
      if (writer.unused_.empty() && !store.take_ids(writer)) return absent;
      const uint32_t id = writer.unused_.begin;
      save(entry(id), state);
      return claim(slot, tag(code) | id) ? writer.unused_.begin++ : look_again;
    });
  }

  uint32_t add(Store& store, Writer& writer, const Word* state) const { return add(store, writer, state, hash(state)); }

  /// Enters states that are in the log, and all different, in the table.
  void enter(Range ids) const {
    constexpr uint32_t ahead = 32;
    std::array<uint64_t, ahead> hashes{};
    std::vector<Word> state(words());
    for (uint32_t id = ids.begin; id < ids.end + ahead; ++id) {
      uint64_t& code = hashes[id % ahead];
      for (uint32_t index = home(code); id >= ids.begin + ahead;) {
        const unsigned filled = table_[index].filled();
        if (filled == Bucket::size) {
          index = after(index);
        } else if (claim(table_[index].slots[filled], tag(code) | (id - ahead))) {
          break;
        }
      }
      if (id >= ids.end) continue;
      load({id, id + 1}, state.data());
      code = hash(state.data());
      __builtin_prefetch(&table_[home(code)], 1);
    }
  }

 private:
  static constexpr uint32_t absent = UINT32_MAX;
  static constexpr uint32_t look_again = UINT32_MAX - 1;

  size_t words() const { return Words > 0 ? Words : any_words_; }
  uint8_t* entry(uint32_t id) const { return log_ + (id * bytes_); }
  uint32_t home(uint64_t code) const { return static_cast<uint32_t>(((code >> 32) * buckets_) >> 32); }
  uint32_t after(uint32_t bucket) const { return bucket + 1 == buckets_ ? 0 : bucket + 1; }
  /// Never 0, which marks a free slot.
  uint32_t tag(uint64_t code) const { return std::max(static_cast<uint32_t>(code) & ~id_mask_, id_mask_ + 1); }

  uint64_t hash(const Word* state) const {
    if (Words == 0) return XXH3_64bits(state, words() * sizeof(Word));
    uint64_t code = 0x243F6A8885A308D3;
    for (size_t i = 0; i < Words; ++i) code = store_detail::fold_multiply(code ^ state[i], 0x9E3779B97F4A7C15);
    return store_detail::fold_multiply(code, 0xD6E8FEB86659FD93);
  }

  /// Leaves out the states that the cache of recent ones has.
  void ask(store_detail::Queries& queries, const Word* states, Range rows, std::span<Word> recent) const {
    size_t count = 0;
    for (uint32_t row = rows.begin; row < rows.end; ++row) {
      const Word* state = states + (row * words());
      const uint64_t code = hash(state);
      queries.rows[count] = row;
      queries.codes[count] = code;
      Word difference = recent.empty() ? 1 : 0;
      for (size_t i = 0; i < Words && !recent.empty(); ++i)
        difference |= std::exchange(recent[(code % store_detail::recent_slots * Words) + i], state[i]) ^ state[i];
      count += difference != 0 ? 1 : 0;
    }
    queries.count = count;
  }

  /// Most successors are known, and the first slot with their tag is theirs. This settles those with no branch,
  /// fetching each bucket, and then each entry of the log, well before it is needed.
  void drop_known(store_detail::Queries& queries, const Word* states, StateId* ids) const {
    constexpr size_t ahead = 32;
    std::array<uint32_t, ahead> likely;
    const size_t count = queries.count;
    size_t unsettled = 0;
    for (size_t k = 0; k < std::min(count, ahead); ++k) __builtin_prefetch(&table_[home(queries.codes[k])]);
    for (size_t k = 0; k < count + ahead; ++k) {
      if (k + ahead < count) __builtin_prefetch(&table_[home(queries.codes[k + ahead])]);
      if (k >= ahead) {
        const uint32_t row = queries.rows[unsettled] = queries.rows[k - ahead];
        queries.codes[unsettled] = queries.codes[k - ahead];
        if (ids != nullptr) ids[row] = StateId{likely[k % ahead]};
        unsettled += equals(entry(likely[k % ahead]), states + (row * words())) ? 0U : 1U;
      }
      if (k >= count) continue;
      const Bucket& bucket = table_[home(queries.codes[k])];
      const unsigned matches = bucket.matching(~id_mask_, tag(queries.codes[k]));
      const uint32_t slot =
          bucket.slots[lowest_bit(matches | (1U << (Bucket::size - 1)))].load(std::memory_order_acquire);
      const uint32_t id = likely[k % ahead] = slot & id_mask_ & -static_cast<uint32_t>(matches != 0);
      __builtin_prefetch(entry(id));
      if (Words != 1) __builtin_prefetch(entry(id) + bytes_ - 1);
      // With no match the slot is the last, and if that is taken the search will go on in the next bucket.
      __builtin_prefetch(&bucket + (static_cast<int>(matches == 0) & static_cast<int>(slot != 0)));
    }
    queries.count = unsettled;
  }

  // An entry's end is reached by an access that overlaps the one before, so none touches a neighbour's bytes.
  Word last_word(const uint8_t* entry) const {
    if (Words == 1)
      return store_detail::read<uint32_t>(entry) |
             (Word{store_detail::read<uint32_t>(entry + bytes_ - 4)} << (8 * (bytes_ - 4)));
    return store_detail::read<Word>(entry + bytes_ - 8) >> (8 * ((words() * 8) - bytes_));
  }

  void save(uint8_t* entry, const Word* state) const {
    if (Words == 1) {
      store_detail::write(entry, static_cast<uint32_t>(state[0]));
      store_detail::write(entry + bytes_ - 4, static_cast<uint32_t>(state[0] >> (8 * (bytes_ - 4))));
      return;
    }
    store_detail::write(entry + bytes_ - 8, state[words() - 1] << (8 * ((words() * 8) - bytes_)));
    std::memcpy(entry, state, (words() - 1) * sizeof(Word));
  }

  bool equals(const uint8_t* entry, const Word* state) const {
    if (Words == 0) return std::memcmp(entry, state, bytes_) == 0;
    Word difference = last_word(entry) ^ state[words() - 1];
    for (size_t i = 0; i + 1 < Words; ++i) difference |= store_detail::read<Word>(entry + (i * 8)) ^ state[i];
    return difference == 0;
  }

  bool claim(std::atomic<uint32_t>& slot, uint32_t value) const {
    if (uint32_t free = 0; shared_)
      return slot.compare_exchange_strong(free, value, std::memory_order_release, std::memory_order_relaxed);
    slot.store(value, std::memory_order_relaxed);
    return true;
  }

  /// The state's id, or else what `at_free_slot` makes of the slot where it belongs.
  template <class AtFreeSlot>
  uint32_t find(const Word* state, uint64_t code, const AtFreeSlot& at_free_slot) const {
    for (uint32_t index = home(code);;) {
      Bucket& bucket = table_[index];
      // Counted first, so that a slot that another thread fills meanwhile is either compared or fails to be claimed.
      const unsigned filled = bucket.filled();
      if (shared_) std::atomic_signal_fence(std::memory_order_seq_cst);
      for (unsigned matches = bucket.matching(~id_mask_, tag(code)); matches != 0; matches &= matches - 1) {
        const uint32_t id = bucket.slots[lowest_bit(matches)].load(std::memory_order_acquire) & id_mask_;
        if (equals(entry(id), state)) return id;
      }
      if (filled == Bucket::size) {
        index = after(index);
      } else if (const uint32_t id = at_free_slot(bucket.slots[filled]); id != look_again) {
        return id;
      }
    }
  }

  uint8_t* log_;
  Bucket* table_;
  size_t any_words_;
  size_t bytes_;
  uint32_t buckets_;
  uint32_t id_mask_;
  bool shared_;
};

template <class Work>
auto Store::with_access(const Work& work) const {
  switch (words_) {
    case 1: return work(Access<1>(*this));
    case 2: return work(Access<2>(*this));
    case 3: return work(Access<3>(*this));
    case 4: return work(Access<4>(*this));
    default: return work(Access<0>(*this));
  }
}

}  // namespace vervet
