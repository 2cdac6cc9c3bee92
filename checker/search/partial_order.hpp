// What a search needs in order to take only some of the steps of each state: those that stand for all the orders in
// which independent steps could happen.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "search/forgetting.hpp"
#include "search/safety_monitor.hpp"
#include "support/budget.hpp"

namespace vervet {

/// What a search looks for, besides errors.
struct Observations {
  std::span<const size_t> properties;
  bool deadlock = false;
  /// Whether it stores one state for each orbit.
  bool symmetry = false;
  /// Whether it may put off for ever the steps that lead to no error. Stubborn sets keep every deadlock even so.
  bool may_ignore_steps = false;
};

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
  /// Replaces `steps` by those that must be taken too where the cycle proviso finds the state's set not enough.
  /// Returns false instead if that is all of them. Throws Stopped.
  virtual bool select_for_proviso(const Word* state, std::vector<StepId>& steps) = 0;
};

class PartialOrder {
 public:
  PartialOrder() = default;
  PartialOrder(const PartialOrder&) = delete;
  PartialOrder& operator=(const PartialOrder&) = delete;
  virtual ~PartialOrder() = default;

  /// Works out what is independent in a system, which must outlive the selectors. Returns false if a reduced search
  /// could change the verdict on one of the properties, if the system cannot be analysed, or if the budget stops it.
  /// Fairness is the caller's concern.
  virtual bool prepare(const TransitionSystem& system, const Observations& observations, const Budget& budget) = 0;
  /// The same analysis shows which slots may be forgotten. This may be asked whatever `prepare` returned.
  virtual ForgottenSlots forgettable(const Observations& observations) const = 0;
  /// `known` may change between rounds. A predicate that has no more to show then stops holding the reduction back.
  virtual std::unique_ptr<StepSelector> selector(const SearchStatus& known, const std::atomic<bool>& stop) const = 0;
};

}  // namespace vervet
