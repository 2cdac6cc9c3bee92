// The set of visited states: a StateTable that compresses itself. Once the table is large, each encoding is tried on
// the states so far, and one that saves much is applied to them and to all that follow.
#pragma once

#include <memory>

#include "search/store/encoding.hpp"
#include "search/store/state_table.hpp"

namespace vervet {

/// What is not described here works as it does in StateTable.
class Store {
 public:
  using Writer = StateTable::Writer;

  /// Encodings are tried once the log has `trial_bytes`, or sooner where memory is short.
  Store(uint64_t state_bits, uint64_t max_states, MemoryBudget& memory, const std::atomic<bool>* give_up = nullptr,
        size_t trial_bytes = size_t{16} << 20);

  Writer& new_writer();
  void set_shared(bool shared);
  bool insert(Writer& writer, const Word* states, size_t count, StateId* ids);
  bool make_room(ThreadPool& pool);
  std::optional<StateId> find(const Word* state) const;
  void close();

  void load(Range ids, Word* out) const;
  void load(StateId id, Word* out) const { load({number_of(id), number_of(id) + 1}, out); }

  uint64_t size() const { return table_.size(); }
  std::vector<Range> ids() const { return table_.ids(); }
  uint32_t capacity() const { return table_.capacity(); }
  uint32_t id_end() const { return table_.id_end(); }

 private:
  struct Trial;

  void try_encodings(ThreadPool& pool);
  bool try_encoding(std::unique_ptr<Encoding> encoding, Trial& best, ThreadPool& pool) const;
  void add_encoding(std::unique_ptr<Encoding> encoding, ThreadPool& pool);
  void drop_last_encoding(ThreadPool& pool);
  void make_room_in_encodings(ThreadPool& pool);

  StateTable table_;
  MemoryBudget& memory_;
  const std::atomic<bool>* give_up_;
  size_t writers_ = 0;
  bool shared_ = false;
  /// Each encoding is applied to the result of the one before it.
  std::vector<std::unique_ptr<Encoding>> encodings_;
  /// The size of one state, in bytes, before the last encoding is applied.
  size_t bytes_before_last_encoding_ = 0;
  /// The sizes of the log at which the first trial is made, and the next if there is to be one.
  size_t first_trial_bytes_;
  std::optional<size_t> next_trial_bytes_;
};

}  // namespace vervet
