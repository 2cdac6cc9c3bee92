// The state graph that the search left, together with the fairness constraints on its runs.
#pragma once

#include "search/search.hpp"
#include "temporal/grouped_lists.hpp"

namespace vervet::temporal {

class FairKripkeStructure {
 public:
  FairKripkeStructure(const TransitionSystem& system, const Exploration& exploration, Budget& budget);

  const TransitionSystem& system;
  const ModelSignature& signature;
  const Store& store;
  const Graph& graph;
  Budget& budget;
  /// Every state's id is below `size`. Those that are in use are `ids`.
  const uint32_t size;
  const std::vector<Range> ids;
  /// Whether every reachable state and transition is known.
  const bool is_complete;
  /// An assumption that cut off a part of the system, if any did, and whether one cut a start.
  const Assumption* const bound_met;
  const bool has_cut_start;

  /// The fairness constraints that taking this step satisfies.
  std::span<const uint32_t> constraints_of(StepId step) const {
    return has_fairness_ ? constraints_[number_of(step)] : std::span<const uint32_t>();
  }
  bool is_strong(uint32_t constraint) const { return signature.fairness[constraint].strong; }
  /// Calls `visit(constraint)` for each constraint that is enabled in the state, perhaps more than once.
  template <class Visit>
  void for_each_enabled(StateId state, const Visit& visit) const {
    for (const Edges steps : {graph.edges(state), graph.cuts(state)}) {
      for (const Edge edge : steps) {
        for (const uint32_t constraint : constraints_of(edge.step)) visit(constraint);
      }
    }
  }
  /// Whether the system may have transitions from the state that the graph lacks.
  bool may_lead_further(StateId state) const { return graph.is_open(state) || graph.has_cuts(state); }
  /// Whether it is known which constraints are enabled in the state.
  bool knows_enabled(StateId state) const { return !has_fairness_ || !graph.is_open(state); }
  /// Whether a fair run may stay in the state for ever.
  bool can_stop(StateId state) const;

  /// Calls `visit(first id, states)` until it has seen every state.
  void for_each_batch(const std::function<void(uint32_t, StateBatch)>& visit) const;

 private:
  bool has_fairness_;
  GroupedLists<uint32_t> constraints_;
};

}  // namespace vervet::temporal
