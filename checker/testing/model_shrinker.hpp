// Shrinks a run of a model. Most faults belong to one state or transition, so the model's shortest way there is tried
// first. The model mends each candidate, so none that it forbids is ever sent.
#pragma once

#include <unordered_set>

#include "testing/lazy_state_graph.hpp"
#include "testing/replayer.hpp"
#include "testing/shrinker.hpp"

namespace vervet::testing {

inline constexpr double most_seconds_a_stage = 60;
/// How often a run is tried while the choices of the system under test keep leading it elsewhere.
inline constexpr int tries_to_shrink = 8;

class ModelShrinker final : public Shrinker {
 public:
  ModelShrinker(const System& system, Replayer& replayer, FailingRun& best, Budget& budget);

  /// Returns whether one of the model's shortest runs fails too.
  bool try_shortest_runs();
  void shrink_run();
  /// Returns whether any value of an `as` type changed.
  bool shrink_values(Connection& connection);

 private:
  bool try_run(const Requests& candidate) override;
  size_t action_of(Request request) const override { return signature_.action_index(request.step); }
  bool simplify_arguments(size_t position) override;
  bool remove_loops() override;
  bool take_shortcut() override;

  void run_stage(const std::function<void()>& stage);
  bool try_nearer_transitions();
  bool lower_argument(size_t position, size_t index);
  Requests swapped_everywhere(const Parameter& like, uint32_t one, uint32_t other) const;
  bool fails_alike(const Requests& run);
  std::vector<NodeId> nodes_along_run();
  std::span<const Parameter> parameters_at(size_t position) const;
  std::vector<uint32_t> ranks_of(Request request) const;
  Request with_rank(Request request, size_t index, uint32_t rank) const;
  LazyStateGraph& graph();

  const System& system_;
  const ModelSignature& signature_;
  Budget& budget_;
  Replayer& replayer_;
  Oracle model_;
  std::optional<LazyStateGraph> graph_;
  /// The hashes of the runs that were tried. A collision only costs a candidate.
  std::unordered_set<size_t> tried_;
};

}  // namespace vervet::testing
