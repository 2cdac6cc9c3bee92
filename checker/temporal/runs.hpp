// The explored graph, with what makes a run of it fair.
#pragma once

#include "search/search.hpp"
#include "system/verdict.hpp"

namespace vervet::temporal {

/// A run by its edges, of which the first is a start. With `loop`, it goes on for ever from that position.
struct Run {
  std::vector<Edge> edges;
  std::optional<size_t> loop;
};

class Runs {
 public:
  Runs(const System& system, const Exploration& exploration, Budget& budget);

  const System& system;
  const ModelSignature& signature;
  const Store& store;
  const Graph& graph;
  Budget& budget;
  /// Ids are below `size`, and those in use are `ids`.
  const uint32_t size;
  const std::vector<Range> ids;
  /// Whether every reachable state and transition is known.
  const bool is_complete;

  /// The promises that taking this step keeps.
  std::span<const uint32_t> promises(StepId step) const {
    if (first_promise_.empty()) return {};
    return {promises_.data() + first_promise_[number_of(step)], promises_.data() + first_promise_[number_of(step) + 1]};
  }
  /// Whether it is known which promises are enabled there.
  bool can_judge(StateId state) const { return first_promise_.empty() || !graph.is_open(state); }
  /// Whether a fair run may stay there for ever.
  bool can_stop(StateId state) const;

  /// Calls `visit(first id, states)` for every state.
  void for_each_batch(const std::function<void(uint32_t, StateBatch)>& visit) const;
  /// Replays the run. If it is endless, the notes end with why that is fair.
  Evidence present(Run run, std::vector<std::string> notes) const;

 private:
  std::string describe_stop(StateId state) const;
  std::vector<std::string> starved_steps(std::span<const Edge> loop) const;

  BigVector<uint32_t> first_promise_;
  BigVector<uint32_t> promises_;
};

}  // namespace vervet::temporal
