// What a search needs in order to take only some of the steps of each state: those that stand for all the orders in
// which independent steps could happen.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "search/safety_monitor.hpp"
#include "support/budget.hpp"

namespace vervet {

/// Each thread needs one of its own.
class StepSelector {
 public:
  StepSelector() = default;
  StepSelector(const StepSelector&) = delete;
  StepSelector& operator=(const StepSelector&) = delete;
  virtual ~StepSelector() = default;

  /// Replaces `steps` by all that may be enabled in the state, and returns how many of the first are a stubborn set.
  /// The answer depends only on the state and on what is known. Throws Stopped.
  virtual size_t select(const Word* state, std::vector<StepId>& steps) = 0;
};

class PartialOrder {
 public:
  PartialOrder() = default;
  PartialOrder(const PartialOrder&) = delete;
  PartialOrder& operator=(const PartialOrder&) = delete;
  virtual ~PartialOrder() = default;

  /// Works out what is independent in a system, which must outlive the selectors. Returns false if a reduced search
  /// could change the verdict on one of the properties, if the system cannot be analysed, or if the budget stops it.
  virtual bool prepare(const TransitionSystem& system, std::span<const size_t> properties, const Budget& budget) = 0;
  /// `known` may change between rounds. A predicate that has no more to show then stops holding the reduction back.
  virtual std::unique_ptr<StepSelector> selector(const SearchStatus& known, const std::atomic<bool>& stop) const = 0;
};

}  // namespace vervet
