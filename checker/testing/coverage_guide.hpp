// How the smart monkey picks. It takes what it has not yet tried from where it is, and when nothing is left there it
// searches the model for the nearest transition that is new. Now and then it searches for the action that it has
// taken least, however far that is. Real steps pay for the searching, so the size of the model does not matter.
#pragma once

#include "testing/lazy_state_graph.hpp"
#include "testing/step_sampler.hpp"

namespace vervet::testing {

class CoverageGuide {
 public:
  CoverageGuide(const System& system, Budget& budget, Random& random, StepSampler& sampler);

  /// An enabled step or, if it `may_restart`, a start that leads somewhere new. Nothing if no step is enabled.
  std::optional<Request> next(Oracle& model, bool is_new_configuration, bool may_restart);
  /// Whether it is on the way to something, and should not be disturbed.
  bool is_on_a_route() const { return !route_.empty(); }
  void drop_route() { route_.clear(); }

 private:
  /// The work that has been saved up for one kind of search.
  struct SearchCredit {
    int64_t work = 0;
    /// This doubles when a search runs out, so that a far goal is reached in the end.
    int64_t needs = 0;
    /// The whole model was searched, and nothing is left to find.
    bool is_over = false;
  };

  std::optional<Request> choose(Oracle& model, NodeId here);
  std::optional<StepId> least_tried(NodeId here);
  void seek_rarest_action(NodeId here);
  void seek(SearchCredit& credit, NodeId here, Range steps, std::initializer_list<unsigned> novelties);
  uint32_t& tries_of(StepId step) { return step_tries_[number_of(step) % step_tries_.size()]; }

  const System& system_;
  const ModelSignature& signature_;
  Budget& budget_;
  Random& random_;
  StepSampler& sampler_;
  std::optional<LazyStateGraph> graph_;
  TransitionSet tried_;
  std::vector<uint32_t> step_tries_;
  std::vector<uint64_t> action_tries_;
  SearchCredit anything_new_;
  std::vector<SearchCredit> action_credits_;
  int64_t work_for_actions_;
  /// The edges still to take, the next one last.
  std::vector<LazyStateGraph::Edge> route_;
  std::span<const StepId> options_;
  bool may_restart_ = true;
  bool is_exploring_ = true;
  /// Once every transition has been tried, nothing more needs to be remembered.
  bool has_tried_everything_ = false;
};

}  // namespace vervet::testing
