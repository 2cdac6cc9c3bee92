// The set of visited states. Each is written once, byte-packed, to a log, where its position is its id. A hash
// table of 32-bit slots, each a few bits of hash above an id, finds it again, and the log has the last word: a
// hash never stands in for a state. The table grows by being rebuilt from the log, so two never exist at once.
// Once a log of wide states is large, they are folded (fold.hpp), if a trial shows that this saves much.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/memory.hpp"
#include "base/team.hpp"
#include "system/outline.hpp"

namespace vervet {

enum class StateId : uint32_t {};

class Fold;

class Store {
 public:
  static constexpr uint32_t most_states = (1U << 31) - 2;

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

  Store(uint64_t state_bits, uint64_t max_states, MemoryBudget& memory);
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
  bool make_room(Team& team);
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
  friend Fold;
  template <size_t Words>
  class Access;
  template <class Work>
  auto with_access(const Work& work) const;

  const uint8_t* bytes_of(StateId id) const { return log_.as<uint8_t>() + (number_of(id) * state_bytes_); }
  bool take_ids(Writer& writer);
  bool share_out_leftovers();
  void grow_log();
  void grow_table(Team& team);
  void fill_table(Team& team, size_t used_bytes);
  bool try_to_fold(Team& team);

  /// Of a state as it is given, then after each fold.
  std::vector<size_t> widths_;
  std::vector<std::unique_ptr<Fold>> folds_;
  bool may_fold_ = true;
  /// Of a state as it is logged.
  size_t words_;
  size_t state_bytes_;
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
