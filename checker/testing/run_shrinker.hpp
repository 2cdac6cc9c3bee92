// Shrinks a run of a model. Most faults belong to one state or transition, so the model's shortest way there is tried
// first. The model mends each candidate, so none that it forbids is ever tried. A subclass says what it is to fail.
#pragma once

#include <unordered_set>

#include "testing/lazy_state_graph.hpp"
#include "testing/oracle.hpp"
#include "testing/shrinker.hpp"

namespace vervet::testing {

/// The shorter run is the simpler, and of two of one length, the one with the lesser actions and arguments.
bool is_simpler_run(const ModelSignature& signature, const Requests& a, const Requests& b);

class RunShrinker : public Shrinker {
 public:
  /// Returns whether one of the model's shortest runs fails too.
  bool try_shortest_runs();
  void shrink_run();

 protected:
  /// Each search for a shorter way may do `search_work`, as LazyStateGraph counts it.
  RunShrinker(const TransitionSystem& system, FailingRun& best, Budget& budget, Effort most, int64_t search_work);

  /// Whether the request may be taken from where the model is. It may change the request to make it so.
  virtual bool mend(Oracle& model, Request& request) = 0;
  /// Makes this run, or a simpler one that it shows, the best, and returns true, if that fails in the same way.
  virtual bool fails_alike(const Requests& run) = 0;
  virtual void run_stage(const std::function<void()>& stage) { within_limits(stage); }
  const ModelSignature& signature() const { return signature_; }

 private:
  bool try_run(const Requests& candidate) override;
  size_t action_of(Request request) const override { return signature_.action_index(request.step); }
  bool simplify_arguments(size_t position) override;
  bool remove_loops() override;
  bool take_shortcut() override;

  bool try_nearer_transitions();
  bool lower_argument(size_t position, size_t index);
  Requests swapped_everywhere(const Parameter& like, uint32_t one, uint32_t other) const;
  std::vector<NodeId> nodes_along_run();
  std::span<const Parameter> parameters_at(size_t position) const;
  std::vector<uint32_t> ranks_of(Request request) const;
  Request with_rank(Request request, size_t index, uint32_t rank) const;
  LazyStateGraph& graph();

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  Budget& budget_;
  double most_seconds_;
  int64_t search_work_;
  Oracle model_;
  std::optional<LazyStateGraph> graph_;
  /// The hashes of the runs that were tried. A collision only costs a candidate.
  std::unordered_set<size_t> tried_;
};

}  // namespace vervet::testing
