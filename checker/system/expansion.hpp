// The loop that every engine uses to generate successors.
#pragma once

#include "support/budget.hpp"
#include "system/system.hpp"

namespace vervet {

/// Tries all of `steps` in each of `states`. The transitions may not fit in `out` at once, so this calls `visit()` each
/// time that it has filled `out`. It ends early, and returns false, if `visit` does. Throws Stopped at `out.stop`.
template <class Visit>
bool expand_all(const TransitionSystem& system, StateBatch states, Range steps, Successors& out, const Visit& visit) {
  while (!steps.empty()) {
    system.expand(states, steps, out);
    // Code that was told to stop gives up as if it had failed, so nobody may see what it found.
    throw_if_set(out.stop);
    if (!visit()) return false;
  }
  return true;
}

/// The first of `steps` that is enabled in the state, even if it is an error or is cut there. It overwrites `out`.
inline std::optional<StepId> first_enabled(const TransitionSystem& system, const Word* state, Range steps,
                                           Successors& out) {
  const auto found_nothing = [&] { return out.count == 0 && out.faults.empty() && out.cuts.empty(); };
  if (expand_all(system, {state, 1}, steps, out, found_nothing)) return std::nullopt;
  if (out.count > 0) return out.origins[0].step;
  return out.faults.empty() ? out.cuts[0].origin.step : out.faults[0].step;
}

}  // namespace vervet
