// Picks steps of a model at random, with the weights of a swarm.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>

#include "testing/oracle.hpp"
#include "testing/swarm.hpp"

namespace vervet::testing {

class StepSampler {
 public:
  StepSampler(const ModelSignature& signature, Swarm& swarm, Random& random);

  /// Counts a step from this state, and returns whether the swarm has a new configuration for it.
  bool advance(std::span<const Word> state);
  /// Any step, enabled or not, of an action that is not a start. There must be one.
  StepId any_step();
  /// The enabled steps, or some of them where there are very many. Valid until the next call.
  std::span<const StepId> sample_enabled(Oracle& model);
  /// One of `enabled`, which is in order and not empty.
  StepId one_of(std::span<const StepId> enabled);

 private:
  /// Appends the enabled steps. Trying very many takes longer than remembering which they were in this state.
  void list_enabled(Oracle& model, Range steps);

  const ModelSignature& signature_;
  Swarm& swarm_;
  Random& random_;
  /// The hashes of states that were seen lately.
  std::array<uint64_t, 1024> recent_{};
  /// The steps of each action that has too many to look at them all.
  std::vector<Range> sampled_;
  /// The key is a state, with the range of steps as one more word.
  boost::unordered_flat_map<std::vector<Word>, std::vector<StepId>> remembered_;
  size_t bytes_remembered_ = 0;
  std::vector<Word> key_;
  std::vector<StepId> enabled_;
  std::vector<uint64_t> enabled_sums_;
  std::vector<Range> enabled_groups_;
};

}  // namespace vervet::testing
