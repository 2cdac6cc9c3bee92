// Random runs, taken side by side as one batch, because kernels are fast on batches. An even choice among the enabled
// steps stays near the usual states, so the runs differ in what they starve: a few actions, a few of their instances,
// or half of them (Holzmann, Joshi and Groce, "Swarm verification techniques", 2011). A starved step is taken only
// where no other can be. Every transition out of a visited state is checked, and not only the one that is taken.
#pragma once

#include "search/search.hpp"

namespace vervet {

class VisitedGraph;

/// A group of runs. What it finds depends on these numbers alone.
struct RunGroup {
  uint64_t seed = 0;
  /// Each walker takes this many steps, and begins a new run whenever it cannot move.
  uint32_t walkers = 0;
  uint32_t length = 0;

  uint64_t steps() const { return uint64_t{walkers} * length; }
};

/// The group with this number in an endless series of short and long ones, made smaller if it has over `most_steps`.
RunGroup run_group(const ModelSignature& signature, uint64_t seed, uint32_t shard, uint64_t number,
                   uint64_t most_steps);

struct RunOptions {
  /// The indices of the properties to monitor. Errors are always monitored.
  std::vector<size_t> properties;
  bool deadlock = false;
  bool seeks_witnesses = false;
  /// Whether a group ends soon after a violation that is not expected.
  bool fail_fast = false;
};

/// A run that ends at a target.
struct FoundRun {
  Candidate end;
  Target target;
  std::vector<StepId> steps;
};

struct GroupResult {
  /// At most one for each property.
  std::vector<FoundRun> found;
  SearchStatus status;
  uint64_t steps = 0;
  uint64_t runs = 0;
  uint64_t longest_run = 0;
  /// How many steps each of the signature's assumptions cut.
  std::vector<uint64_t> cuts;
};

/// It returns what it has so far once `stop` or `cancel` is set. It adds the states to `visited`, unless that is null.
GroupResult take_runs(const TransitionSystem& system, const RunOptions& options, const RunGroup& group,
                      VisitedGraph* visited, const std::atomic<bool>& stop, const std::atomic<bool>& cancel);

}  // namespace vervet
