// Decides a CTL property, and follows a failure down the formula for as long as one run can show it.
#pragma once

#include "temporal/ctl_sets.hpp"

namespace vervet::temporal {

std::optional<Violated> refute_ctl(const Runs& runs, CtlSets& sets, const PropertyInfo& property);
bool ctl_trigger_happens(const Runs& runs, CtlSets& sets, const PropertyInfo& property, const Formula& trigger);

}  // namespace vervet::temporal
