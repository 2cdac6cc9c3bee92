// What each thread of a search has for itself.
#pragma once

#include <deque>

#include "search/batch_buffers.hpp"
#include "search/reduced_expansion.hpp"
#include "search/search.hpp"

namespace vervet {

struct Worker {
  /// It writes to the exploration's store and graph, and reads its status.
  Worker(const TransitionSystem& system, const SearchOptions& options, Exploration& found, CycleProviso& proviso,
         Budget& budget);

  /// Shows `visit` the canonical successors of the states, and does not count them as transitions.
  void try_steps(const TransitionSystem& system, StateBatch states,
                 const std::function<void(const Successors&)>& visit);
  void add_edges(const Transitions& transitions, Graph& graph) const;
  /// Counts the steps that were cut in the successors that it holds. They have no sources if they are starts.
  void note_cuts(const ModelSignature& signature, bool has_sources);

  BatchBuffers buffers;
  SafetyMonitor monitor;
  Store::Writer& writer;
  /// Null unless the graph is kept.
  Graph::Writer* edges;
  /// The id of each successor. This is empty if nobody needs them, because the store is faster without.
  std::vector<StateId> targets;
  /// How many steps were cut, for each action and for each assumption.
  std::vector<uint64_t> cuts_of_action;
  std::vector<uint64_t> cuts_by_assumption;
  /// Null without partial-order reduction.
  std::unique_ptr<ReducedExpansion> reduced;
};

/// Fills in the counts of transitions and of steps that were cut.
void add_up_counts(const std::deque<Worker>& workers, const ModelSignature& signature, Exploration& found);

}  // namespace vervet
