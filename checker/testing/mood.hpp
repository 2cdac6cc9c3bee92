// What a monkey favours for a while. An even mix of actions seldom gets far, because some undo what others do, so a
// mood leaves most of them nearly out: swarm testing (Groce, Zhang, Eide, Chen and Regehr, 2012). A mood that
// only goes over old ground soon passes, and one that keeps finding new states lasts.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>

#include "support/random.hpp"
#include "testing/tracker.hpp"

namespace vervet::testing {

class Mood {
 public:
  Mood(const ModelSignature& signature, Random& random);

  /// Counts a step from this state, and returns whether a new mood begins with it.
  bool advance(std::span<const Word> state);
  /// Any step, enabled or not, of an action that is not a start. There must be one.
  StepId any_step();
  /// The enabled steps, or some of them where there are very many. Valid until the next call.
  std::span<const StepId> look_around(Tracker& model);
  /// One of `enabled`, which is in order and not empty.
  StepId one_of(std::span<const StepId> enabled);
  /// Whether it is time to reopen, undo or redo.
  bool wants_chore() { return random_.one_in(steps_per_chore_); }

 private:
  /// Appends the enabled ones. Trying very many takes longer than remembering which they were in this state.
  void list_enabled(Tracker& model, Range steps);
  /// An index into the running sums of some weights.
  size_t by_weight(const std::vector<uint64_t>& sums);
  uint32_t rank_below(uint32_t size);

  const ModelSignature& signature_;
  Random& random_;
  int64_t spirit_ = 0;
  /// Hashes of states seen lately.
  std::array<uint64_t, 1024> recent_{};
  uint64_t steps_per_chore_ = 1;
  bool likes_edges_ = false;
  /// Whether it keeps to one action for as long as that leads to new states, as to fill a queue or run a clock down.
  bool likes_bursts_ = false;
  size_t action_ = 0;
  uint64_t burst_left_ = 0;
  /// For each of the signature's actions.
  std::vector<uint64_t> weights_;
  std::vector<uint64_t> sums_;
  /// The steps of each action that has too many to look at all.
  std::vector<Range> sampled_;
  /// By a state, with the range of steps as one more word.
  boost::unordered_flat_map<std::vector<Word>, std::vector<StepId>> remembered_;
  size_t bytes_remembered_ = 0;
  std::vector<Word> key_;
  std::vector<StepId> enabled_;
  std::vector<uint64_t> enabled_sums_;
  std::vector<Range> enabled_groups_;
};

}  // namespace vervet::testing
