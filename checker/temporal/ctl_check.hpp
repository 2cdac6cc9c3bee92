// Decides a CTL property, and follows a failure down the formula for as long as one run can show it.
#pragma once

#include "temporal/counterexample.hpp"
#include "temporal/ctl_evaluator.hpp"

namespace vervet::temporal {

/// With a presenter, the notes give the values that make an atom false.
std::optional<Verdict> refute_ctl(const FairKripkeStructure& kripke, CtlEvaluator& evaluator,
                                  const Presenter* presenter, const PropertyInfo& property);
/// Whether some initial state satisfies the trigger, for some instance.
bool ctl_trigger_happens(const FairKripkeStructure& kripke, CtlEvaluator& evaluator, const PropertyInfo& property,
                         const Formula& trigger);
/// Whether a formula that was not refuted could still be false, for all that is known of the steps that were cut.
bool ctl_depends_on_cuts(const FairKripkeStructure& kripke, CtlEvaluator& evaluator, const PropertyInfo& property);

}  // namespace vervet::temporal
