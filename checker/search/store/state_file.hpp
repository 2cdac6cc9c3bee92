// A log of states in a temporary file, byte-packed. A state's position in it is its id. The newest states wait in
// memory, so a search with narrow levels makes few system calls, and a full disk loses no state.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "search/store/id_range.hpp"
#include "support/bits.hpp"
#include "support/platform/unnamed_file.hpp"

namespace vervet {

class StateFile {
 public:
  StateFile(std::unique_ptr<UnnamedFile> file, size_t bits);

  // Several threads may make these calls at once.

  IdRange append(const Word* states, size_t count);
  /// Writes the waiting states if they are many. Throws DiskError.
  void write_if_due();
  /// Throws DiskError.
  void load(IdRange ids, Word* out) const;

  // No other thread may be using the file during the calls below.

  /// Extends every state with zeros. Those in the file stay as they are.
  void widen(size_t bits);
  /// Leaves the ids below `id` unused.
  void skip_to(uint64_t id);

  /// The ids in use.
  std::vector<IdRange> ids() const;
  size_t words() const { return words_for(8 * segments_.back().state_bytes); }

 private:
  /// States of one width with consecutive ids. The last segment ends at `id_end_`.
  struct Segment {
    IdRange ids;
    uint64_t offset = 0;
    size_t state_bytes = 0;
  };

  void begin_segment(uint64_t id, size_t state_bytes);
  void read(uint64_t offset, std::span<uint8_t> bytes) const;

  std::unique_ptr<UnnamedFile> file_;
  std::vector<Segment> segments_;
  uint64_t id_end_ = 0;
  mutable std::mutex mutex_;
  std::atomic<uint64_t> bytes_written_ = 0;
  std::vector<uint8_t> waiting_;
  std::atomic<bool> is_due_ = false;
};

}  // namespace vervet
