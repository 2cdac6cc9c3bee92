// The set of visited states: a StateTable that compresses itself. Once the table is large, each encoding is tried on
// the states so far, and one that saves much is applied to them and to all that follow. If the table outgrows the
// memory all the same, and nobody needs to look ids up, a CompactTable takes its place.
#pragma once

#include <deque>
#include <memory>

#include "search/store/encoding.hpp"
#include "search/store/id_range.hpp"
#include "search/store/recent_states.hpp"
#include "search/store/state_table.hpp"

namespace vervet {

class CompactTable;
class UnnamedFile;

/// What is not described here works as it does in StateTable.
class Store {
 public:
  class Writer {
   public:
    explicit Writer(Store& store);
    size_t number() const { return plain_.number(); }
    uint64_t states_added() const { return plain_.states_added() + added_since_compaction_; }
    void take_new_ids(BigVector<IdRange>& ranges);

   private:
    friend Store;
    alignas(64) Store& store_;
    StateTable::Writer& plain_;
    uint64_t added_since_compaction_ = 0;
    RecentStates recent_;
  };

  /// A slot of the hash table has 32 bits for an id and a tag. With more states than this, so few are left for the tag
  /// that a compact table is faster.
  static constexpr uint64_t most_fast_states = uint64_t{1} << 28;

  /// Encodings are tried once the log has `trial_bytes`, or sooner where memory is short.
  Store(uint64_t state_bits, uint64_t max_states, MemoryBudget& memory, const std::atomic<bool>* give_up = nullptr,
        size_t trial_bytes = size_t{16} << 20);
  ~Store();

  /// Lets `make_room` change to a compact table, when memory runs out or there are `states`. The caller then must not
  /// ask `insert` or `find` for ids. Ids go on from those before, and `load` takes them all.
  void allow_compaction(uint64_t states = most_fast_states) { compaction_states_ = states; }
  bool is_compact() const { return compact_ != nullptr; }
  /// The number of states at which `make_room` returns false.
  uint64_t max_states() const;

  Writer& new_writer();
  void set_shared(bool shared);
  bool insert(Writer& writer, const Word* states, size_t count, StateId* ids);
  /// Also throws DiskError.
  bool make_room(ThreadPool& pool);
  std::optional<StateId> find(const Word* state) const;
  bool contains(const Word* state) const;
  void close();

  void load(IdRange ids, Word* out) const;
  void load(StateId id, Word* out) const { load({number_of(id), number_of(id) + 1}, out); }

  uint64_t size() const;
  std::vector<IdRange> all_ids() const;

  // These are only for a store that is not compact.
  std::vector<Range> ids() const { return table_.ids(); }
  uint32_t capacity() const { return table_.capacity(); }
  uint32_t id_end() const { return table_.id_end(); }

 private:
  struct Trial;

  /// The width of a state after the first `count` encodings.
  size_t bits_after(size_t count) const { return count == 0 ? state_bits_ : encodings_[count - 1]->bits(); }
  bool encode_and_insert(Writer& writer, const Word* states, size_t count, StateId* ids);
  std::vector<Word> encoded_form(const Word* state) const;
  /// These two give states the form that they have after the first `kept` encodings.
  void decode(Word* rows, size_t count, size_t kept) const;
  void load_plain(Range ids, size_t kept, Word* out) const;

  bool make_any_room(ThreadPool& pool);
  bool make_plain_room(ThreadPool& pool);
  void try_encodings(ThreadPool& pool);
  bool try_encoding(std::unique_ptr<Encoding> encoding, Trial& best, ThreadPool& pool) const;
  void add_encoding(std::unique_ptr<Encoding> encoding, ThreadPool& pool);
  void drop_last_encoding(ThreadPool& pool);
  void make_room_in_encodings(ThreadPool& pool);

  // These are in compaction.cpp.
  struct CompactForm;
  bool make_compact_room(ThreadPool& pool);
  bool compact_if_due(ThreadPool& pool);
  bool compact_instead_of_failing(ThreadPool& pool);
  CompactForm choose_compact_form() const;
  bool saves_memory(const CompactForm& form) const;
  BigVector<Word> sample(size_t kept) const;
  void compact(std::unique_ptr<UnnamedFile> file, CompactForm form, ThreadPool& pool);

  uint64_t state_bits_;
  uint64_t max_states_;
  StateTable table_;
  /// Once there is one, `table_` holds no states.
  std::unique_ptr<CompactTable> compact_;
  std::optional<uint64_t> compaction_states_;
  MemoryBudget& memory_;
  const std::atomic<bool>* give_up_;
  std::deque<Writer> writers_;
  bool shared_ = false;
  /// Whether states go through RecentStates first. If not, the table uses its own cache, which shares its hashes.
  bool drops_repeats_ = false;
  /// Each encoding is applied to the result of the one before it.
  std::vector<std::unique_ptr<Encoding>> encodings_;
  /// The size of one state, in bytes, before the last encoding is applied.
  size_t bytes_before_last_encoding_ = 0;
  /// The sizes of the log at which the first trial is made, and the next if there is to be one.
  size_t first_trial_bytes_;
  std::optional<size_t> next_trial_bytes_;
};

}  // namespace vervet
