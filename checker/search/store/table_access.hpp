// Look-ups in a StateTable, which is where a search spends most of its time. Only state_table.cpp includes this.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "search/store/bucket.hpp"
#include "search/store/state_table.hpp"
#include "support/hash.hpp"

namespace vervet {
namespace table_detail {

/// How many states go through each stage of an insertion together, so that their cache misses overlap.
inline constexpr uint32_t block = 2048;
inline constexpr size_t recent_slots = size_t{1} << 15;

/// The states of a block that may still be new, with their hashes.
struct Queries {
  size_t count;
  std::array<uint32_t, block> rows;
  std::array<uint64_t, block> hashes;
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

}  // namespace table_detail

/// The table's hot code, for states of `Words` words, or of any width where `Words` is 0.
/// It holds copies of the table's fields, which the compiler can then keep in registers.
template <size_t Words>
class StateTable::Access {
 public:
  explicit Access(const StateTable& table)
      : log_(table.log_.as<uint8_t>()),
        table_(table.table_.as<Bucket>()),
        any_words_(table.words_),
        bytes_(table.state_bytes_),
        buckets_(table.buckets_),
        id_mask_(table.id_mask_),
        shared_(table.shared_) {}

  void load(Range ids, Word* out) const {
    for (uint32_t id = ids.begin; id < ids.end; ++id) {
      for (size_t i = 0; i + 1 < words(); ++i) *out++ = table_detail::read<Word>(entry(id) + (i * 8));
      *out++ = last_word(entry(id));
    }
  }

  std::optional<StateId> find(const Word* state) const {
    const uint32_t id = find(state, hash(state), [](std::atomic<uint32_t>&) { return absent; });
    return id != absent ? std::optional(StateId{id}) : std::nullopt;
  }

  bool insert(StateTable& table, Writer& writer, const Word* states, uint32_t count, StateId* ids) const {
    table_detail::Queries queries;
    for (uint32_t first = 0; first < count; first += table_detail::block) {
      drop_recent(queries, states, {first, std::min(count, first + table_detail::block)},
                  ids == nullptr ? std::span(writer.recent_) : std::span<Word>());
      // One state has no other to overlap its cache misses with, and a model that is a long chain has little else.
      if (queries.count > 1) drop_known(queries, states, ids);
      // Claiming a slot would otherwise wait, one bucket at a time, for the other cores to give up their copies.
      for (size_t k = 0; shared_ && k < queries.count; ++k) __builtin_prefetch(&table_[home(queries.hashes[k])], 1);
      for (size_t k = 0; k < queries.count; ++k) {
        const uint32_t id = add(table, writer, states + (queries.rows[k] * words()), queries.hashes[k]);
        if (id == absent) return false;
        if (ids != nullptr) ids[queries.rows[k]] = StateId{id};
      }
    }
    return true;
  }

  std::optional<StateId> insert(StateTable& table, Writer& writer, const Word* state) const {
    const uint32_t id = add(table, writer, state, hash(state));
    return id != absent ? std::optional(StateId{id}) : std::nullopt;
  }

  /// Gives slots to states that are in the log, and all different. Each bucket is fetched `ahead` states early.
  void index(Range ids) const {
    constexpr uint32_t ahead = 32;
    std::array<uint64_t, ahead> hashes{};
    std::vector<Word> state(words());
    for (uint32_t id = ids.begin; id < ids.end + ahead; ++id) {
      uint64_t& code = hashes[id % ahead];
      if (id >= ids.begin + ahead) take_free_slot(code, id - ahead);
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
  /// The bits of the hash that a slot keeps. They are never all zero, because that marks a free slot.
  uint32_t tag(uint64_t code) const { return std::max(static_cast<uint32_t>(code) & ~id_mask_, id_mask_ + 1); }

  uint64_t hash(const Word* state) const {
    return Words == 0 ? XXH3_64bits(state, words() * sizeof(Word)) : hash_words({state, Words});
  }

  /// Fills `queries` with the rows that the cache of recent states does not have, and adds those to the cache.
  void drop_recent(table_detail::Queries& queries, const Word* states, Range rows, std::span<Word> recent) const {
    size_t count = 0;
    for (uint32_t row = rows.begin; row < rows.end; ++row) {
      const Word* state = states + (row * words());
      const uint64_t code = hash(state);
      queries.rows[count] = row;
      queries.hashes[count] = code;
      Word difference = recent.empty() ? 1 : 0;
      const size_t slot = code % table_detail::recent_slots * Words;
      for (size_t i = 0; i < Words && !recent.empty(); ++i) {
        difference |= recent[slot + i] ^ state[i];
        recent[slot + i] = state[i];
      }
      // A branch here would often be mispredicted, so every row is written, and kept only by being counted.
      count += difference != 0 ? 1 : 0;
    }
    queries.count = count;
  }

  /// Most successors are known already, and the first slot with their tag is theirs. This drops those from `queries`
  /// with no branch. It is a pipeline of three stages, `ahead` queries apart, so that no stage waits for memory:
  /// fetch the bucket, pick the likely id and fetch its entry, compare the entry.
  void drop_known(table_detail::Queries& queries, const Word* states, StateId* ids) const {
    constexpr size_t ahead = 32;
    std::array<uint32_t, ahead> likely;
    const size_t count = queries.count;
    size_t kept = 0;
    for (size_t k = 0; k < std::min(count, ahead); ++k) __builtin_prefetch(&table_[home(queries.hashes[k])]);
    for (size_t k = 0; k < count + ahead; ++k) {
      if (k + ahead < count) __builtin_prefetch(&table_[home(queries.hashes[k + ahead])]);
      if (k >= ahead) {
        const uint32_t row = queries.rows[k - ahead];
        queries.rows[kept] = row;
        queries.hashes[kept] = queries.hashes[k - ahead];
        if (ids != nullptr) ids[row] = StateId{likely[k % ahead]};
        kept += equals(entry(likely[k % ahead]), states + (row * words())) ? 0U : 1U;
      }
      if (k < count) likely[k % ahead] = fetch_likely_entry(queries.hashes[k]);
    }
    queries.count = kept;
  }

  /// Returns the id in the first slot with this hash's tag, or 0 if there is none, and starts to fetch its entry.
  [[gnu::always_inline]] uint32_t fetch_likely_entry(uint64_t code) const {
    const Bucket& bucket = table_[home(code)];
    const unsigned matches = bucket.matching(~id_mask_, tag(code));
    const unsigned first_match_or_last = lowest_bit(matches | (1U << (Bucket::size - 1)));
    const uint32_t slot = bucket.slots[first_match_or_last].load(std::memory_order_acquire);
    const uint32_t all_ones_if_matched = -static_cast<uint32_t>(matches != 0);
    const uint32_t id = slot & id_mask_ & all_ones_if_matched;
    __builtin_prefetch(entry(id));
    if (Words != 1) __builtin_prefetch(entry(id) + bytes_ - 1);
    const int goes_on_in_next_bucket = static_cast<int>(matches == 0) & static_cast<int>(slot != 0);
    __builtin_prefetch(&bucket + goes_on_in_next_bucket);
    return id;
  }

  /// Returns the state's id, or `absent` if it is new and there is no room for it.
  uint32_t add(StateTable& table, Writer& writer, const Word* state, uint64_t code) const {
    return find(state, code, [&](std::atomic<uint32_t>& slot) {
      if (writer.unused_.empty() && !table.take_ids(writer)) return absent;
      const uint32_t id = writer.unused_.begin;
      save(entry(id), state);
      if (!claim(slot, tag(code) | id)) return look_again;
      ++writer.unused_.begin;
      ++writer.states_added_;
      return id;
    });
  }

  void take_free_slot(uint64_t code, uint32_t id) const {
    for (uint32_t bucket = home(code);;) {
      const unsigned filled = table_[bucket].filled();
      if (filled == Bucket::size) {
        bucket = after(bucket);
      } else if (claim(table_[bucket].slots[filled], tag(code) | id)) {
        return;
      }
    }
  }

  // An entry need not be a whole number of words. Its end is read or written by an access that overlaps the one
  // before, so that no access touches the next entry, which another thread may be writing.
  Word last_word(const uint8_t* entry) const {
    if (Words == 1)
      return table_detail::read<uint32_t>(entry) |
             (Word{table_detail::read<uint32_t>(entry + bytes_ - 4)} << (8 * (bytes_ - 4)));
    return table_detail::read<Word>(entry + bytes_ - 8) >> (8 * ((words() * 8) - bytes_));
  }

  void save(uint8_t* entry, const Word* state) const {
    if (Words == 1) {
      table_detail::write(entry, static_cast<uint32_t>(state[0]));
      table_detail::write(entry + bytes_ - 4, static_cast<uint32_t>(state[0] >> (8 * (bytes_ - 4))));
      return;
    }
    table_detail::write(entry + bytes_ - 8, state[words() - 1] << (8 * ((words() * 8) - bytes_)));
    std::memcpy(entry, state, (words() - 1) * sizeof(Word));
  }

  bool equals(const uint8_t* entry, const Word* state) const {
    if (Words == 0) return std::memcmp(entry, state, bytes_) == 0;
    Word difference = last_word(entry) ^ state[words() - 1];
    for (size_t i = 0; i + 1 < Words; ++i) difference |= table_detail::read<Word>(entry + (i * 8)) ^ state[i];
    return difference == 0;
  }

  bool claim(std::atomic<uint32_t>& slot, uint32_t value) const {
    uint32_t free = 0;
    if (shared_) return slot.compare_exchange_strong(free, value, std::memory_order_release, std::memory_order_relaxed);
    slot.store(value, std::memory_order_relaxed);
    return true;
  }

  /// Returns the state's id. If the state is not there, returns what `at_free_slot` does with the slot for it.
  template <class AtFreeSlot>
  uint32_t find(const Word* state, uint64_t code, const AtFreeSlot& at_free_slot) const {
    for (uint32_t number = home(code);;) {
      Bucket& bucket = table_[number];
      // The slots are counted first, so that one that another thread fills meanwhile is compared, or cannot be claimed.
      const unsigned filled = bucket.filled();
      if (shared_) std::atomic_signal_fence(std::memory_order_seq_cst);
      for (unsigned matches = bucket.matching(~id_mask_, tag(code)); matches != 0; matches &= matches - 1) {
        const uint32_t id = bucket.slots[lowest_bit(matches)].load(std::memory_order_acquire) & id_mask_;
        if (equals(entry(id), state)) return id;
      }
      if (filled == Bucket::size) {
        number = after(number);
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
auto StateTable::with_access(const Work& work) const {
  switch (words_) {
    case 1: return work(Access<1>(*this));
    case 2: return work(Access<2>(*this));
    case 3: return work(Access<3>(*this));
    case 4: return work(Access<4>(*this));
    default: return work(Access<0>(*this));
  }
}

}  // namespace vervet
