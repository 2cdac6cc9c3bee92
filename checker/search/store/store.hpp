// The set of visited states. Each is written once, byte-packed, to a log, where its position is its id. A hash
// table of 32-bit slots, each a few bits of hash above an id, finds it again, and the log has the last word: a
// hash never stands in for a state. The table grows by being rebuilt from the log, so two never exist at once.
// Once the log is large, the states are given a shorter form (encoding.hpp), if a trial shows that this saves much.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "support/memory.hpp"
#include "support/thread_pool.hpp"
#include "system/signature.hpp"

namespace vervet {

enum class StateId : uint32_t {};

class Encoding;
class TreeCompression;

class Store {
 public:
  static constexpr uint32_t most_states = (1U << 31) - 2;
  static constexpr size_t no_trial = SIZE_MAX;

  /// One thread's hand in the store. Each takes ids a run at a time, so a few are never used.
  class Writer {
   public:
    /// Moves the ids of the states that it has added since the last call to the end of `ranges`.
    void hand_over(BigVector<Range>& ranges);

   private:
    friend Store;
    alignas(64) Range unused_;
    size_t number_ = 0;
    uint32_t first_fresh_ = 0;
    std::vector<Range> fresh_;
    std::vector<Word> recent_;
  };

  /// Encodings are tried once the log has `trial_bytes`, or sooner where memory is short, unless that is `no_trial`.
  Store(uint64_t state_bits, uint64_t max_states, MemoryBudget& memory, size_t trial_bytes = size_t{16} << 20);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  Writer& new_writer();
  /// Whether several threads are about to insert at once.
  void set_shared(bool shared);

  /// Adds the states that are new, and writes every id to `ids` unless that is null.
  /// Returns false if it ran out of room. Repeating the call after `make_room` does no harm.
  bool insert(Writer& writer, const Word* states, size_t count, StateId* ids);
  /// No thread may be inserting. Returns false at the limit on states, and throws std::bad_alloc at that on memory.
  bool make_room(ThreadPool& pool);
  std::optional<StateId> find(const Word* state) const;
  bool contains(const Word* state) const { return find(state).has_value(); }
  /// Frees the table. States can then only be loaded.
  void close();

  void load(Range ids, Word* out) const;
  void load(StateId id, Word* out) const { load({number_of(id), number_of(id) + 1}, out); }

  uint64_t size() const;
  /// The ids in use.
  std::vector<Range> ids() const;
  /// No id reaches this before the next `make_room`.
  uint32_t capacity() const { return capacity_; }
  /// No id in use reaches this.
  uint32_t id_end() const { return std::min(capacity_, taken_.load()); }

 private:
  friend TreeCompression;
  /// What a state takes in the table, on average.
  static constexpr size_t usual_slot_bytes = 6;
  static size_t bytes_for(size_t bits) { return std::max<size_t>(4, (bits + 7) / 8); }

  template <size_t Words>
  class Access;
  template <class Work>
  auto with_access(const Work& work) const;

  const uint8_t* bytes_of(StateId id) const { return log_.as<uint8_t>() + (number_of(id) * state_bytes_); }
  void start_cache(Writer& writer) const;
  bool take_ids(Writer& writer);
  bool share_out_leftovers();
  void grow_log();
  void grow_table(ThreadPool& pool);
  void fill_table(ThreadPool& pool, size_t used_bytes);

  // store_encoding.cpp
  void try_encodings(ThreadPool& pool);
  /// Encodes each logged state, until `visit(ids, encoded)` returns false. Returns whether it never did.
  bool encode_log(Encoding& encoding, ThreadPool& pool, const std::function<bool(Range, const Word*)>& visit) const;
  void rewrite(Range ids, const Word* states, size_t bits);
  void adopt(std::unique_ptr<Encoding> encoding, ThreadPool& pool);
  void drop_last_encoding(ThreadPool& pool);
  void make_room_in_encodings(ThreadPool& pool);
  void set_width(size_t bits);
  void load_encoded(Range ids, Word* out) const;

  /// Each works on what the one before it gives.
  std::vector<std::unique_ptr<Encoding>> encodings_;
  /// Of a state as the last one is given it.
  size_t bytes_before_last_ = 0;
  /// The sizes of log at which one is tried.
  size_t first_trial_bytes_;
  size_t next_trial_bytes_;
  /// Of a state as it is logged.
  size_t words_ = 0;
  size_t state_bytes_ = 0;
  uint32_t max_states_;
  MemoryBudget& memory_;
  Pages log_;
  Pages table_;
  uint32_t buckets_ = 0;
  uint32_t id_mask_ = 0;
  uint32_t table_capacity_ = 0;
  uint32_t capacity_ = 0;
  bool shared_ = false;
  std::deque<Writer> writers_;
  /// Near the limit on states, the ids that writers had left, so that the limit is exact.
  std::vector<uint32_t> leftovers_;
  alignas(64) std::atomic<uint32_t> taken_ = 0;
  std::atomic<size_t> leftovers_taken_ = 0;
  std::atomic<bool> ran_out_ = false;
};

}  // namespace vervet
