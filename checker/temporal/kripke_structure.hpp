// The state graph that the search left, together with the fairness constraints on its runs.
#pragma once

#include "search/search.hpp"
#include "support/thread_pool.hpp"
#include "temporal/grouped_lists.hpp"
#include "temporal/state_constraints.hpp"

namespace vervet::temporal {

class FairKripkeStructure {
 public:
  FairKripkeStructure(const TransitionSystem& system, const Exploration& exploration, Budget& budget, unsigned threads);

  const TransitionSystem& system;
  const ModelSignature& signature;
  const Store& store;
  const Graph& graph;
  Budget& budget;
  mutable ThreadPool pool;
  /// Every state's id is below `size`. Those that are in use are `ids`.
  const uint32_t size;
  const std::vector<Range> ids;
  /// Whether every reachable state and transition is known.
  const bool is_complete;
  /// An assumption that cut off a part of the system, if any did, and whether one cut a start.
  const Assumption* const bound_met;
  const bool has_cut_start;

  /// The fairness constraints that taking this step from this state satisfies.
  std::span<const uint32_t> constraints_of(StateId source, StepId step) const {
    if (const BigVector<uint32_t>* all = state_constraints_ ? state_constraints_->find(source, step) : nullptr)
      return *all;
    return has_fairness_ ? constraints_[number_of(step)] : std::span<const uint32_t>();
  }
  size_t constraint_count() const { return is_strong_.size(); }
  bool is_strong(uint32_t constraint) const { return is_strong_[constraint]; }
  /// A `fair` line whose condition is an error in some state, so that nothing can be decided.
  const StateFairness* failed_fairness() const { return state_constraints_ ? state_constraints_->failed() : nullptr; }
  /// Calls `visit(constraint)` for each constraint that is enabled in the state, perhaps more than once.
  template <class Visit>
  void for_each_enabled(StateId state, const Visit& visit) const {
    for (const Edges steps : {graph.edges(state), graph.cuts(state)}) {
      for (const Edge edge : steps) {
        for (const uint32_t constraint : constraints_of(state, edge.step)) visit(constraint);
      }
    }
  }
  /// Whether the system may have transitions from the state that the graph lacks.
  bool may_lead_further(StateId state) const { return graph.is_open(state) || graph.has_cuts(state); }
  /// Whether it is known which constraints are enabled in the state.
  bool knows_enabled(StateId state) const { return !has_fairness_ || !graph.is_open(state); }
  /// Whether a fair run may stay in the state for ever.
  bool can_stop(StateId state) const {
    if (!has_fairness_) return true;
    const auto has_fair_step = [&](Edges steps) {
      for (const Edge edge : steps) {
        if (!constraints_of(state, edge.step).empty()) return true;
      }
      return false;
    };
    return !has_fair_step(graph.edges(state)) && !has_fair_step(graph.cuts(state)) && knows_enabled(state);
  }

  /// Calls `visit(first id, states)` until it has seen every state.
  void for_each_batch(const std::function<void(uint32_t, StateBatch)>& visit) const { share_batches(visit, 1); }
  /// The same, on all threads and in no order.
  void for_each_batch_at_once(const std::function<void(uint32_t, StateBatch)>& visit) const {
    share_batches(visit, pool.size());
  }

 private:
  void share_batches(const std::function<void(uint32_t, StateBatch)>& visit, unsigned threads) const;

  bool has_fairness_;
  GroupedLists<uint32_t> constraints_;
  std::optional<StateConstraints> state_constraints_;
  std::vector<bool> is_strong_;
};

}  // namespace vervet::temporal
