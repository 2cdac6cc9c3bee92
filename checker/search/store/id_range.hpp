// A run of stored states. A compact store may hold more states than a StateId can number, so these ids have 64 bits.
#pragma once

#include <cstdint>

#include "system/ids.hpp"

namespace vervet {

struct IdRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  IdRange() = default;
  IdRange(uint64_t first, uint64_t past_last) : begin(first), end(past_last) {}
  IdRange(Range ids) : begin(ids.begin), end(ids.end) {}

  uint64_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  /// The same ids, in a store that is not compact.
  Range narrow() const { return {static_cast<uint32_t>(begin), static_cast<uint32_t>(end)}; }
};

/// Appends a run of ids, as part of the last run if it follows on from that.
template <class Runs>
void append_run(Runs& runs, IdRange run) {
  if (run.empty()) return;
  if (!runs.empty() && runs.back().end == run.begin) {
    runs.back().end = run.end;
  } else {
    runs.push_back(run);
  }
}

}  // namespace vervet
