// Visits every reachable state, and finds a trace for each goal that it meets.
#pragma once

#include <memory>

#include "search/graph.hpp"
#include "search/symmetry.hpp"
#include "search/watcher.hpp"
#include "support/budget.hpp"
#include "system/trace.hpp"

namespace vervet {

enum class Strategy : uint8_t { BreadthFirst, DepthFirst };

struct Finding {
  Goal goal;
  Trace trace;
  /// The predicate that is false, true or an error at the end of the trace, and the property that it is part of.
  std::optional<PredicateId> predicate;
  size_t property = 0;
  /// Whether the predicate is about the last step, and not the last state.
  bool on_last_step = false;
};

struct SearchOptions {
  Strategy strategy = Strategy::BreadthFirst;
  /// On one thread, ids are 0, 1, 2, … in the order of discovery, and the same on every run.
  unsigned threads = 1;
  /// Indices of the properties to watch. Errors are always watched.
  std::vector<size_t> properties;
  bool deadlock = false;
  bool keep_graph = false;
  /// Prepared for these properties, to store one state for each orbit. A graph cannot be kept then. If it is refuted,
  /// the search ends at once: its findings so far are right, and the rest of its result is not.
  const Symmetry* symmetry = nullptr;
  /// Whether the search ends with the first round that finds a violation which is not expected.
  bool fail_fast = false;
  /// Called once for each goal; for a `reachable`, once all its instances are reached, with the farthest.
  std::function<void(Finding)> on_finding;
};

struct Exploration {
  /// These must not outlive the budget.
  std::unique_ptr<Store> store;
  std::unique_ptr<Graph> graph;
  uint64_t states = 0;
  uint64_t transitions = 0;
  uint64_t depth = 0;
  /// For each of the signature's actions, how often it was taken.
  std::vector<uint64_t> fired;
  Facts facts;
  /// Why states were left unexpanded, if any were.
  std::optional<std::string> cut_short;
  bool hit_limit = false;

  /// Whether every reachable state and transition is known.
  bool is_complete() const { return !cut_short && !facts.failed_step; }
};

Exploration explore(const System& system, const SearchOptions& options, Budget& budget);

}  // namespace vervet
