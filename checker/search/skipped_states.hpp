// Leaving steps out saves nothing if the search reaches their targets in another way, as it does when each process goes
// round a cycle by itself. So this keeps a sample of such targets, and looks for them once the search has grown.
#pragma once

#include <span>
#include <vector>

#include "search/batch_buffers.hpp"

namespace vervet {

class Cluster;
class Partition;

class SkippedStates {
 public:
  /// On a cluster, every rank gets the same answers. It is null for a process that works alone.
  SkippedStates(const TransitionSystem& system, const Store& store, Cluster* cluster, const Partition& partition)
      : system_(system), store_(store), cluster_(cluster), partition_(partition) {}

  /// This is called after each round, with the level that it expanded. Throws Stopped.
  bool are_reached_anyway(std::span<const IdRange> level, const Symmetry* symmetry, Budget& budget);

 private:
  void take_sample(std::span<const IdRange> level, const Symmetry* symmetry, Budget& budget);

  const TransitionSystem& system_;
  const Store& store_;
  Cluster* cluster_;
  const Partition& partition_;
  uint64_t next_look_ = 256;
  std::vector<std::vector<Word>> sample_;
};

}  // namespace vervet
