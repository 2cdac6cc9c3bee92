// What the ranks tell each other between rounds, so that each of them knows what one process would.
#pragma once

#include <map>

#include "search/cluster/cluster.hpp"
#include "search/search.hpp"

namespace vervet {

/// How a search stands on one rank, or on all.
struct Standing {
  /// If `has_ended`, the exploration says why.
  bool has_ended = false;
  /// How many states the last round visited, and how many are stored.
  uint64_t visited = 0;
  uint64_t stored = 0;
  uint64_t stored_on_fullest_rank = 0;
};

/// Throws ClusterError unless all ranks are about to make the same search, and Stopped if any has been stopped.
void agree_on_start(Cluster& cluster, const SearchStatus& status, const SearchOptions& options, const Budget& budget);
/// Gives every rank the status and the least candidates of all, and ends or abandons the search, or refutes its
/// symmetry, if any rank has.
Standing agree_on_round(Cluster& cluster, const Standing& own, Exploration& found,
                        std::map<Target, Candidate>& candidates, const Symmetry* symmetry);
/// Replaces this rank's counts by their sums.
void agree_on_counts(Cluster& cluster, Exploration& found);

}  // namespace vervet
