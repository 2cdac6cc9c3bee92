#include "explore/store.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "explore/bucket.hpp"

namespace vervet {
namespace {

/// How many states go through each stage of an insertion together, so that their cache misses overlap.
constexpr size_t block = 256;
constexpr uint32_t ids_per_run = 1024;
constexpr double fullest = 0.86;
constexpr size_t recent_slots = size_t{1} << 15;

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

uint64_t fold_multiply(uint64_t a, uint64_t b) {
  __extension__ const unsigned __int128 product = static_cast<unsigned __int128>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

}  // namespace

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
      for (size_t i = 0; i + 1 < words(); ++i) *out++ = read<Word>(entry(id) + (i * 8));
      *out++ = last_word(entry(id));
    }
  }

  bool contains(const Word* state) const {
    return find(state, hash(state), [](std::atomic<uint32_t>&) { return absent; }) != absent;
  }

  bool insert(Store& store, Writer& writer, const Word* states, size_t count, StateId* ids) const {
    std::array<uint64_t, block> hashes;
    std::array<uint32_t, block> likely;
    std::array<uint32_t, block> sought;
    for (size_t first = 0; first < count; first += block) {
      size_t left = 0;
      const auto state_at = [&](size_t k) { return states + (sought[k] * words()); };
      const bool filters = Words == 1 && ids == nullptr && !writer.recent_.empty();
      for (size_t i = first; i < std::min(count, first + block); ++i) {
        sought[left] = static_cast<uint32_t>(i);
        hashes[left] = hash(states + (i * words()));
        const uint64_t code = hashes[left];
        left += !filters || std::exchange(writer.recent_[code % recent_slots], states[i]) != states[i] ? 1U : 0U;
      }
      // Most successors are known, and the first slot with their tag is theirs. Settle those without a branch.
      constexpr size_t ahead = 24;
      for (size_t k = 0; k < std::min(left, ahead); ++k) __builtin_prefetch(&table_[home(hashes[k])]);
      for (size_t k = 0; k < left; ++k) {
        __builtin_prefetch(&table_[home(hashes[std::min(k + ahead, left - 1)])]);
        const Bucket& bucket = table_[home(hashes[k])];
        const unsigned matches = bucket.matching(~id_mask_, tag(hashes[k]));
        const uint32_t slot =
            bucket.slots[__builtin_ctz(matches | (1U << (Bucket::size - 1)))].load(std::memory_order_acquire);
        likely[k] = slot & id_mask_ & -static_cast<uint32_t>(matches != 0);
        __builtin_prefetch(entry(likely[k]));
        if (Words != 1) __builtin_prefetch(entry(likely[k]) + bytes_ - 1);
      }
      size_t unsettled = 0;
      for (size_t k = 0; k < left; ++k) {
        const bool known = equals(entry(likely[k]), state_at(k));
        if (ids != nullptr) ids[sought[k]] = StateId{likely[k]};
        sought[unsettled] = sought[k];
        hashes[unsettled] = hashes[k];
        unsettled += known ? 0 : 1;
      }
      for (size_t k = 0; k < unsettled; ++k) {
        const uint32_t id = add(store, writer, state_at(k), hashes[k]);
        if (id == absent) return false;
        if (ids != nullptr) ids[sought[k]] = StateId{id};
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
    for (size_t i = 0; i < Words; ++i) code = fold_multiply(code ^ state[i], 0x9E3779B97F4A7C15);
    return fold_multiply(code, 0xD6E8FEB86659FD93);
  }

  // An entry's end is reached by an access that overlaps the one before, so none touches a neighbour's bytes.
  Word last_word(const uint8_t* entry) const {
    if (Words == 1) return read<uint32_t>(entry) | (Word{read<uint32_t>(entry + bytes_ - 4)} << (8 * (bytes_ - 4)));
    return read<Word>(entry + bytes_ - 8) >> (8 * ((words() * 8) - bytes_));
  }

  void save(uint8_t* entry, const Word* state) const {
    if (Words == 1) {
      write(entry, static_cast<uint32_t>(state[0]));
      write(entry + bytes_ - 4, static_cast<uint32_t>(state[0] >> (8 * (bytes_ - 4))));
      return;
    }
    write(entry + bytes_ - 8, state[words() - 1] << (8 * ((words() * 8) - bytes_)));
    std::memcpy(entry, state, (words() - 1) * sizeof(Word));
  }

  bool equals(const uint8_t* entry, const Word* state) const {
    if (Words == 0) return std::memcmp(entry, state, bytes_) == 0;
    Word difference = last_word(entry) ^ state[words() - 1];
    for (size_t i = 0; i + 1 < Words; ++i) difference |= read<Word>(entry + (i * 8)) ^ state[i];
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
        const uint32_t id = bucket.slots[__builtin_ctz(matches)].load(std::memory_order_acquire) & id_mask_;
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

void Store::Writer::hand_over(BigVector<Range>& ranges) {
  if (first_fresh_ != unused_.begin) fresh_.push_back({std::exchange(first_fresh_, unused_.begin), unused_.begin});
  ranges.insert(ranges.end(), fresh_.begin(), fresh_.end());
  fresh_.clear();
}

Store::Store(uint64_t state_bits, uint64_t max_states, MemoryBudget& memory)
    : words_(words_for(state_bits)),
      state_bytes_(std::max<size_t>(4, (state_bits + 7) / 8)),
      max_states_(static_cast<uint32_t>(std::min<uint64_t>(max_states, most_states))),
      memory_(memory),
      log_(memory),
      table_(memory) {}

bool Store::insert(Writer& writer, const Word* states, size_t count, StateId* ids) {
  if (count == 0) return true;
  if (capacity_ == 0) return false;
  return with_access([&](const auto& access) {
    // A successor with no likely slot is compared with state 0, so that must exist.
    if (taken_.load(std::memory_order_relaxed) == 0) access.add(*this, writer, states);
    if (access.insert(*this, writer, states, count, ids)) return true;
    // The cache now lists states that did not get in, so it starts again, as it does when the store first needs one.
    if (words_ == 1 && capacity_ > 4 * recent_slots) {
      Word known = 0;
      Access<1>(*this).load({0, 1}, &known);
      writer.recent_.assign(recent_slots, known);
    }
    return false;
  });
}

bool Store::contains(const Word* state) const {
  return capacity_ > 0 && with_access([&](const auto& access) { return access.contains(state); });
}

void Store::load(Range ids, Word* out) const {
  with_access([&](const auto& access) { access.load(ids, out); });
}

bool Store::take_ids(Writer& writer) {
  Range run;
  if (taken_.load(std::memory_order_relaxed) < capacity_) {
    const uint32_t first = taken_.fetch_add(ids_per_run);
    run = {std::min(first, capacity_), std::min(first + ids_per_run, capacity_)};
  } else if (const size_t next = leftovers_.empty() ? 0 : leftovers_taken_++; next < leftovers_.size()) {
    run = {leftovers_[next], leftovers_[next] + 1};
  }
  if (run.empty()) return false;
  if (run.begin != writer.unused_.end) {
    if (writer.first_fresh_ != writer.unused_.end) writer.fresh_.push_back({writer.first_fresh_, writer.unused_.end});
    writer.first_fresh_ = run.begin;
  }
  writer.unused_ = run;
  return true;
}

bool Store::share_out_leftovers() {
  leftovers_.erase(leftovers_.begin(), leftovers_.begin() + static_cast<ptrdiff_t>(std::min(
                                                                leftovers_taken_.exchange(0), leftovers_.size())));
  for (Writer& writer : writers_) {
    while (!writer.unused_.empty()) leftovers_.push_back(--writer.unused_.end);
  }
  return !leftovers_.empty();
}

bool Store::make_room(Team& team) {
  taken_ = id_end();
  if (capacity_ == max_states_) return share_out_leftovers();
  if (capacity_ == table_capacity_) rebuild_table(team);
  // The log grows in small steps, which cost nothing, so that little of the budget lies idle in it.
  const size_t step = std::min<size_t>(std::max<size_t>(capacity_ / 4, (size_t{1} << 18) / state_bytes_),
                                       (memory_.left() / 2 / state_bytes_) + 1);
  log_.grow(std::min<size_t>({capacity_ + step, table_capacity_, max_states_}) * state_bytes_);
  capacity_ = static_cast<uint32_t>(std::min<size_t>({log_.size() / state_bytes_, table_capacity_, max_states_}));
  return true;
}

void Store::rebuild_table(Team& team) {
  // Small tables grow fast, to be rebuilt seldom. Large ones stay half full or more, at 8 bytes a state or less.
  constexpr size_t small = size_t{32} << 20;
  const size_t old_bytes = table_.size();
  const double bytes_per_state = sizeof(uint32_t) / fullest;
  const auto affordable = static_cast<size_t>(static_cast<double>(memory_.left() + old_bytes + log_.size()) *
                                              bytes_per_state / (bytes_per_state + static_cast<double>(state_bytes_)));
  const size_t wanted = old_bytes < small ? std::clamp(old_bytes * 4, size_t{32} << 10, small) : old_bytes / 10 * 17;
  const size_t bytes = std::min({wanted, affordable, size_t{10} << 30});
  if (bytes <= old_bytes + (old_bytes / 16)) throw std::bad_alloc();
  table_.clear();
  table_.grow(bytes);
  buckets_ = static_cast<uint32_t>(table_.size() / sizeof(Bucket));
  table_capacity_ = static_cast<uint32_t>(std::min<double>(most_states, fullest * Bucket::size * buckets_));
  id_mask_ = static_cast<uint32_t>(low_bits(bits_for(table_capacity_)));

  constexpr size_t piece = size_t{1} << 16;
  for (const Range run : ids()) {
    shared_ = team.size() > 1 && run.size() > piece;
    team.share(run.size(), piece, [&](unsigned, size_t begin, size_t end) {
      with_access([&](const auto& access) {
        access.enter({static_cast<uint32_t>(run.begin + begin), static_cast<uint32_t>(run.begin + end)});
      });
    });
  }
}

std::vector<Range> Store::ids() const {
  std::vector<Range> gaps{{id_end(), id_end()}};
  for (const Writer& writer : writers_) {
    if (!writer.unused_.empty()) gaps.push_back(writer.unused_);
  }
  for (size_t i = leftovers_taken_; i < leftovers_.size(); ++i) gaps.push_back({leftovers_[i], leftovers_[i] + 1});
  std::ranges::sort(gaps, {}, &Range::begin);
  std::vector<Range> runs;
  uint32_t next = 0;
  for (const Range gap : gaps) {
    if (next < gap.begin) runs.push_back({next, gap.begin});
    next = gap.end;
  }
  return runs;
}

uint64_t Store::size() const {
  uint64_t total = 0;
  for (const Range run : ids()) total += run.size();
  return total;
}

}  // namespace vervet
