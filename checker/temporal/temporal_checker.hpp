// Decides LTL and CTL properties on the graph that the search left.
#pragma once

#include "system/verdict.hpp"
#include "temporal/ctl_evaluator.hpp"

namespace vervet {

class TemporalChecker {
 public:
  /// The exploration has kept its graph, and has at least one state. The presenter may be null.
  TemporalChecker(const TransitionSystem& system, const Presenter* presenter, const Exploration& exploration,
                  Budget& budget, unsigned threads = 1);
  TemporalChecker(const TemporalChecker&) = delete;
  TemporalChecker& operator=(const TemporalChecker&) = delete;
  ~TemporalChecker() = default;

  /// Throws InputError if the property is past a limit, so that this can be said before the search.
  static void refuse_oversized(const PropertyInfo& property);

  /// On an unfinished graph the verdict is Violated or Incomplete. Throws Stopped and std::bad_alloc.
  Verdict decide(const PropertyInfo& property);

 private:
  /// The verdict on a property that is true: Holds or Vacuous.
  Verdict judge_vacuity(const PropertyInfo& property);

  const Presenter* presenter_;
  temporal::FairKripkeStructure kripke_;
  temporal::CtlEvaluator ctl_;
};

}  // namespace vervet
