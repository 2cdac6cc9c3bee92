// A concurrent set of states of one width. Each state is written once, byte-packed, to a log, and its position there is
// its id. A hash table of 32-bit slots, each a few bits of hash above an id, finds it again. Every match is compared
// with the log, so a hash never stands in for a state. The hash table grows by being rebuilt from the log, so two of
// them never exist at once.
#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "search/store/id_range.hpp"
#include "support/memory.hpp"
#include "support/thread_pool.hpp"
#include "system/signature.hpp"

namespace vervet {

enum class StateId : uint32_t {};

class StateTable {
 public:
  static constexpr uint32_t most_states = (1U << 31) - 2;
  /// The bytes that a state takes in the hash table, on average.
  static constexpr size_t usual_slot_bytes = 6;
  /// The bytes that a state takes in the log.
  static size_t bytes_for(size_t bits) { return std::max<size_t>(4, (bits + 7) / 8); }

  /// With dense ids, writers take one id at a time, so that ids need few bits. They then keep no list of new ids.
  enum class Ids : uint8_t { InRuns, Dense };

  /// Each thread inserts through a Writer of its own. Writers take ids a run at a time, so a few ids are never used.
  class Writer {
   public:
    /// Writers are numbered from 0.
    size_t number() const { return number_; }
    uint32_t states_added() const { return states_added_; }
    /// Appends the ids of the states that it has added since the last call.
    void take_new_ids(BigVector<IdRange>& ranges);

   private:
    friend StateTable;
    alignas(64) Range unused_;
    uint32_t states_added_ = 0;
    size_t number_ = 0;
    /// The new ids are those in `new_runs_`, and those from `first_new_` up to the unused ones.
    uint32_t first_new_ = 0;
    std::vector<Range> new_runs_;
    /// A direct-mapped cache of states that it has inserted lately.
    std::vector<Word> recent_;
  };

  /// Growing or rewriting a large table takes seconds. Once `give_up` is set, that work throws Stopped. No state can
  /// then be inserted or found, and if the log was left half rewritten, `load` throws Stopped too.
  StateTable(uint64_t state_bits, uint64_t max_states, MemoryBudget& memory, const std::atomic<bool>* give_up = nullptr,
             Ids ids = Ids::InRuns);

  Writer& new_writer();
  /// Says whether several threads are about to insert at once.
  void set_shared(bool shared) { shared_ = shared; }

  /// Says whether writers should keep a cache of recent states, which those of a large table of narrow states can.
  void set_caching(bool caching) { caching_ = caching; }
  /// Whether the table is large enough for a cache to pay, and has none because of the width of its states.
  bool is_too_wide_to_cache() const;

  /// Adds the states that are new, and writes every state's id to `ids` unless that is null.
  /// Returns false if it ran out of room. Repeating the call after `make_room` does no harm.
  bool insert(Writer& writer, const Word* states, size_t count, StateId* ids);
  /// The same for one state, without the overhead of a batch. Returns nothing if it ran out of room.
  std::optional<StateId> insert(Writer& writer, const Word* state);
  std::optional<StateId> find(const Word* state) const;
  void load(Range ids, Word* out) const;
  const uint8_t* bytes_of(StateId id) const { return log_.as<uint8_t>() + (number_of(id) * state_bytes_); }

  // No thread may be inserting during any of the calls below.

  /// Whether `make_room` is going to take more memory.
  bool must_grow() const { return ran_out_ && capacity_ < max_states_; }
  /// Returns false at the limit on states, and throws std::bad_alloc at the limit on memory.
  bool make_room(ThreadPool& pool);
  /// Frees the hash table. States can then only be loaded.
  void close() { table_.clear(); }
  /// Frees the states too. Only their ids are then known.
  void clear() {
    close();
    log_.clear();
    for (Writer& writer : writers_) writer.recent_ = std::vector<Word>();
  }

  /// Takes the memory that `rewrite` or `widen` will need for states of this width.
  void reserve_width(size_t bits) { log_.grow(capacity_ * bytes_for(bits)); }
  /// Gives every state another form, of `bits` bits, under the same id. `convert(states, count)` returns the new forms,
  /// and may write them over the old. The log is rewritten in place, so this works when memory is short.
  void rewrite(size_t bits, const std::function<const Word*(Word*, size_t)>& convert, ThreadPool& pool);
  /// Extends every state with zeros.
  void widen(size_t bits, ThreadPool& pool);

  uint64_t size() const;
  /// The ids in use.
  std::vector<Range> ids() const;
  /// All ids are below this until the next `make_room`.
  uint32_t capacity() const { return capacity_; }
  /// All ids in use are below this.
  uint32_t id_end() const { return std::min(capacity_, ids_taken_.load()); }
  size_t words() const { return words_; }
  size_t state_bytes() const { return state_bytes_; }
  size_t log_bytes() const { return log_.size(); }

 private:
  template <size_t Words>
  class Access;
  template <class Work>
  auto with_access(const Work& work) const;

  void set_width(size_t bits);
  bool is_worth_caching() const;
  void start_cache(Writer& writer) const;
  bool take_ids(Writer& writer);
  bool pool_unused_ids();
  void grow_log();
  void grow_table(ThreadPool& pool);
  void rebuild_table(ThreadPool& pool, size_t dirty_bytes);

  size_t words_ = 0;
  size_t state_bytes_ = 0;
  uint32_t max_states_;
  MemoryBudget& memory_;
  const std::atomic<bool>* give_up_;
  Ids ids_;
  Pages log_;
  Pages table_;
  uint32_t buckets_ = 0;
  uint32_t id_mask_ = 0;
  uint32_t table_capacity_ = 0;
  uint32_t capacity_ = 0;
  bool shared_ = false;
  bool caching_ = true;
  bool is_half_rewritten_ = false;
  std::atomic<bool> has_first_state_ = false;
  std::mutex adding_first_state_;
  std::deque<Writer> writers_;
  /// At the limit on states, the writers' unused ids are handed out one at a time, so that the limit is exact.
  std::vector<uint32_t> spare_ids_;
  alignas(64) std::atomic<uint32_t> ids_taken_ = 0;
  std::atomic<size_t> spare_ids_taken_ = 0;
  std::atomic<bool> ran_out_ = false;
};

}  // namespace vervet
