// Looks for simpler runs that fail for the same kind of cause, and puts the simplest in place of a failure's own.
#pragma once

#include "testing/replayer.hpp"

namespace vervet::testing {

inline constexpr double most_seconds_a_stage = 60;
/// How often a run is tried while the subject's own choices keep leading it elsewhere.
inline constexpr int tries_to_shrink = 8;

/// Tries the model's shortest way first. If that passes, it goes on only if the failure `is_worth_it`.
void reduce(Replayer& replayer, FailingRun& failure, const std::function<bool()>& is_worth_it);
/// Returns whether any drawn value changed.
bool simplify_data(Replayer& replayer, FailingRun& failure);

}  // namespace vervet::testing
