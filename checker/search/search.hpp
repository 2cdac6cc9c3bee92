// The explorer: visits every reachable state, and reports each violation, error and witness that it meets.
#pragma once

#include <functional>
#include <memory>

#include "search/graph.hpp"
#include "search/partial_order.hpp"
#include "search/safety_monitor.hpp"
#include "search/symmetry.hpp"
#include "support/budget.hpp"
#include "system/trace.hpp"

namespace vervet {

class Cluster;

enum class Strategy : uint8_t { BreadthFirst, DepthFirst };

/// A model with no more states than this is small, and keeps its full counts and shortest traces.
inline constexpr uint64_t most_states_of_small_model = 100'000;

struct Finding {
  Target target;
  /// A finding stands even without its trace. Unless none was asked for, `why_no_trace` then says which limit was met.
  std::optional<Trace> trace;
  std::string why_no_trace;
  /// The predicate that is false, true or an error at the end of the trace, and the property that it is part of.
  std::optional<PredicateId> predicate;
  size_t property = 0;
  /// Whether the predicate is about the last step, and not the last state.
  bool on_last_step = false;
};

/// Some of the transitions that leave a batch of states.
struct Transitions {
  StateBatch sources;
  /// The sources have consecutive ids from this one. It is empty if the transitions are starts.
  std::optional<StateId> first_source;
  const Successors& successors;
  /// The id of each successor.
  const StateId* targets;
};

struct SearchOptions {
  Strategy strategy = Strategy::BreadthFirst;
  /// On one thread, ids are 0, 1, 2, … in the order of discovery, and the same on every run.
  unsigned threads = 1;
  /// The indices of the properties to monitor. Errors are always monitored.
  std::vector<size_t> properties;
  bool deadlock = false;
  bool keep_graph = false;
  /// If this is set, and prepared for these properties, one state is stored for each orbit. A graph cannot be kept
  /// then. If it is refuted, the search ends at once: its findings so far are right, and the rest of its result is not.
  const Symmetry* symmetry = nullptr;
  /// If this is set, and prepared for these properties, most states are expanded by only some of their steps.
  const PartialOrder* partial_order = nullptr;
  /// Whether such a search is abandoned if it turns out to reach the states that it leaves out.
  bool must_pay = false;
  /// This is asked when the model proves not to be small, and again each time that the count of states has grown much.
  std::function<bool(uint64_t states)> should_abandon_large;
  /// This is called between rounds, and may use the search's threads. It returns why the search should end, if it
  /// should.
  std::function<std::optional<std::string>(uint64_t states_expanded, const SearchStatus&, ThreadPool&)> after_round;
  /// Whether the search ends with the first round that finds a violation which is not expected.
  bool fail_fast = false;
  /// Whether findings come with their traces, which costs up to one more pass over the states.
  bool traces = true;
  /// This is called once for each target. For a `reachable`, it gets the instance that was the last to be reached.
  std::function<void(Finding)> on_finding;
  /// If this is set, the search runs on one thread and shows it every transition. It returns false to end the search.
  std::function<bool(const Transitions&)> on_transitions;
  /// A search that needs no ids changes to a compact store at this many states, or when memory runs out.
  uint64_t compact_from = Store::most_fast_states;
  /// If this is set, all of its ranks make the search together, breadth-first and without a graph or `on_transitions`.
  /// Each has its share of the store, and all get the same counts and findings. The search may throw ClusterError.
  Cluster* cluster = nullptr;

  /// Whether the store must give the id of each state that is inserted.
  bool needs_ids() const { return (keep_graph && cluster == nullptr) || on_transitions || partial_order != nullptr; }
};

struct Exploration {
  /// These two must not outlive the budget.
  std::unique_ptr<Store> store;
  std::unique_ptr<Graph> graph;
  uint64_t states = 0;
  uint64_t transitions = 0;
  uint64_t depth = 0;
  /// For each of the signature's actions, how often it was taken.
  std::vector<uint64_t> fired;
  /// For each of them, how often it was cut.
  std::vector<uint64_t> cut;
  /// For each of the signature's assumptions.
  std::vector<CutCount> cuts;
  SearchStatus status;
  /// Why states were left unexpanded, if any were.
  std::optional<std::string> cut_short;
  /// Whether that was a limit on time, memory, states or depth, or an interrupt.
  bool hit_limit = false;
  /// Whether it ended so that another kind of search can begin. Only its findings count then.
  bool is_abandoned = false;

  /// Whether every reachable state and transition is known.
  bool is_complete() const { return !cut_short && !status.failed_step; }
  bool was_enabled(size_t action) const { return fired[action] + cut[action] > 0; }
  /// The first assumption that cut off a part of the system, if any did.
  const Assumption* bound_met() const {
    for (const auto& [assumption, steps] : cuts) {
      if (assumption.is_bound && steps > 0) return &assumption;
    }
    return nullptr;
  }
};

Exploration explore(const TransitionSystem& system, const SearchOptions& options, Budget& budget);

}  // namespace vervet
