// What a StateTable becomes when memory is short: its log is in a temporary file, and memory holds only a QuotientSet
// of the states. It can tell whether it has a state, but not that state's id. Like the hash table that it replaces,
// the set grows by being rebuilt from the log, so two of them never exist at once.
#pragma once

#include <deque>
#include <optional>

#include "search/store/quotient_set.hpp"
#include "search/store/state_file.hpp"
#include "support/thread_pool.hpp"

namespace vervet {

/// What is not described here works as it does in StateTable.
class CompactTable {
 public:
  /// A writer gathers its new states, which get their ids when it appends them to the log.
  class Writer {
   public:
    explicit Writer(StateFile& log) : log_(log) {}
    uint64_t states_added() const { return states_added_; }
    /// The ids of the states that it has added. The caller takes them away.
    std::vector<IdRange>& new_ids();

   private:
    friend CompactTable;
    void append_to_log();

    alignas(64) StateFile& log_;
    uint64_t states_added_ = 0;
    std::vector<Word> gathered_;
    size_t states_gathered_ = 0;
    std::vector<IdRange> new_ids_;
  };

  /// It starts without a set. The states so far are appended to `log()`, and then `make_room` builds one.
  CompactTable(std::unique_ptr<UnnamedFile> file, size_t bits, uint64_t max_states, MemoryBudget& memory,
               const std::atomic<bool>* give_up);

  void prepare_for(size_t threads) {
    while (writers_.size() < threads) writers_.emplace_back(log_);
  }
  Writer& writer(size_t thread) { return writers_[thread]; }
  void set_shared(bool shared) { shared_ = shared; }
  bool insert(Writer& writer, const Word* states, size_t count);
  bool contains(const Word* state) const { return set_ && set_->contains(state); }

  // No thread may be inserting during any of the calls below.

  /// `other_bytes` is what else grows with the number of states, for which it leaves memory. Also throws DiskError.
  bool make_room(size_t other_bytes, ThreadPool& pool);
  /// Frees the set, and returns whether there was one. `make_room` builds it again.
  bool close();
  /// `make_room` must follow.
  void widen(size_t bits);

  StateFile& log() { return log_; }
  const StateFile& log() const { return log_; }

 private:
  size_t take_quota(size_t wanted);
  void append_all_to_log();
  size_t bytes_for_set(size_t bits, size_t other_bytes) const;
  bool fill_set(ThreadPool& pool);

  StateFile log_;
  size_t bits_;
  bool has_widened_ = false;
  uint64_t max_states_;
  MemoryBudget& memory_;
  const std::atomic<bool>* give_up_;
  std::optional<QuotientSet> set_;
  size_t set_bytes_ = 0;
  bool shared_ = false;
  std::deque<Writer> writers_;
  /// The number of states, as `make_room` last counted them.
  uint64_t size_ = 0;
  std::atomic<bool> is_full_ = false;
  /// How many more states the limit allows. A thread takes enough for its batch, and gives back what it did not use.
  alignas(64) std::atomic<uint64_t> quota_ = 0;
  std::atomic<bool> met_quota_ = false;
};

}  // namespace vervet
