// Whether partial-order reduction pays. Choosing a stubborn set costs as much as many transitions, so the reduction
// must save most of the states. Both trials count steps and states, never time, so they always give the same answer.
#pragma once

#include "search/batch_buffers.hpp"
#include "search/partial_order.hpp"

namespace vervet {

/// Takes seeded random walks of up to `depth` steps in the full system. Returns whether stubborn sets leave out most of
/// the transitions along them, once every trigger has been seen. Throws Stopped.
bool leaves_out_most_steps(const TransitionSystem& system, const PartialOrder& partial_order, uint64_t depth,
                           const Budget& budget);

/// Leaving steps out saves nothing if the search reaches their targets in another way, as it does when each process
/// goes round a cycle by itself. So this keeps some such targets, and looks for them once the search has grown.
class SkippedStates {
 public:
  SkippedStates(const TransitionSystem& system, const Store& store) : system_(system), store_(store) {}

  /// This is called after each round, with the level that it expanded. Throws Stopped.
  bool are_reached_anyway(std::span<const Range> level, const Symmetry* symmetry, Budget& budget);

 private:
  void take_sample(std::span<const Range> level, BatchBuffers& buffers);

  const TransitionSystem& system_;
  const Store& store_;
  uint64_t next_look_ = 256;
  std::vector<std::vector<Word>> sample_;
};

}  // namespace vervet
