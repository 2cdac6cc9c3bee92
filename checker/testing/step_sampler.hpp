// Picks steps of a model at random, with the weights of a swarm.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <memory>

#include "testing/oracle.hpp"
#include "testing/swarm.hpp"

namespace vervet::testing {

class StepSampler {
 public:
  StepSampler(const System& system, Swarm& swarm, Random& random, const std::atomic<bool>& stop);

  /// Counts a step from this state, and returns whether the swarm has a new configuration for it.
  bool advance(std::span<const Word> state);
  /// Any step, enabled or not, of an action that is not a start. There must be one.
  StepId any_step();
  /// The enabled steps, or some of them where there are very many. Valid until the next call.
  std::span<const StepId> sample_enabled(Oracle& model);
  /// One of `enabled`, which is in order and not empty.
  StepId one_of(std::span<const StepId> enabled);

 private:
  std::vector<uint32_t> draw_ranks(const ActionInfo& action);
  /// The step with these ranks, or one that is known already once the action's table has little room left.
  StepId step_for(const ActionInfo& action, std::span<const uint32_t> ranks);
  /// Appends the enabled steps of one new argument list, if the solver finds one.
  void draw_enabled(Oracle& model, size_t action);
  /// Appends the enabled steps. Trying very many takes longer than remembering which they were in this state.
  void list_enabled(Oracle& model, Range steps);

  const ModelSignature& signature_;
  Swarm& swarm_;
  Random& random_;
  /// The hashes of states that were seen lately.
  std::array<uint64_t, 1024> recent_{};
  /// The actions that have too many steps to look at them all, and a solver for each whose lists are interned.
  std::map<size_t, std::shared_ptr<GuardSolver>> sampled_;
  /// The key is a state, with the range of steps as one more word.
  boost::unordered_flat_map<std::vector<Word>, std::vector<StepId>> remembered_;
  size_t bytes_remembered_ = 0;
  std::vector<Word> key_;
  std::vector<StepId> enabled_;
  std::vector<uint64_t> enabled_sums_;
  std::vector<Range> enabled_groups_;
};

}  // namespace vervet::testing
