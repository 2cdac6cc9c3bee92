// Expands a batch of states by their stubborn sets, and then by the rest of their steps where that is needed.
//
// A search that took only stubborn sets could go round a cycle and put a step off for ever. So a state's set is enough
// only if it leads to a state that is *open*, which means that its own round is still to come (Bosnacki, Leue and Lluch
// Lafuente, "Partial-order reduction for general state exploring algorithms", 2006). For temporal formulas, all that it
// leads to must be open, so that each cycle has a state with all its steps (condition C3 of Peled's ample sets). The
// graph is reduced before any automaton sees it, so the fault that Siegel (2019) found in combining the two cannot
// arise. States are closed only between rounds, so the result is the same on any number of threads.
#pragma once

#include <functional>

#include "search/partial_order.hpp"
#include "search/store/store.hpp"

namespace vervet {

/// The states whose round has begun.
class ClosedStates {
 public:
  explicit ClosedStates(MemoryBudget& memory) : bits_(&memory) {}

  void add(std::span<const Range> ranges);
  bool contains(StateId id) const {
    return number_of(id) / 64 < bits_.size() && get_bits(bits_.data(), number_of(id), 1) != 0;
  }

 private:
  BigVector<Word> bits_;
};

/// Each thread needs one of its own.
class ReducedExpansion {
 public:
  ReducedExpansion(const TransitionSystem& system, std::unique_ptr<StepSelector> selector, const ClosedStates& closed,
                   bool keeps_cycles);

  /// Like `expand_all`, for the steps of the states. `visit` stores the successors, and puts their ids in `targets`.
  void expand(StateBatch states, Successors& out, std::span<const StateId> targets, const std::function<void()>& visit);

 private:
  void take(std::vector<TransitionSource>& steps, StateBatch states, Successors& out,
            const std::function<void()>& visit);
  void take_one_step(std::span<const TransitionSource> sources, StateBatch states, Successors& out);

  const TransitionSystem& system_;
  std::unique_ptr<StepSelector> selector_;
  const ClosedStates& closed_;
  bool keeps_cycles_;
  std::vector<StepId> steps_;
  std::vector<TransitionSource> chosen_;
  std::vector<TransitionSource> rest_;
  /// The states that take one step, side by side, and their successors.
  std::vector<Word> gathered_;
  Successors of_one_step_;
};

}  // namespace vervet
