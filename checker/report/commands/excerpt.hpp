// Visits the steps of a trace that a report has room for, which for a long one are its two ends.
#pragma once

#include "report/text.hpp"

namespace vervet {

/// Calls `visit(position, step, before)`. There is no state before the start, nor before the first step after a gap.
template <class Visit>
void for_each_in_excerpt(const ShownTrace& trace, size_t most_steps, const Visit& visit) {
  std::optional<Value> before;
  for (size_t position = 0; position <= trace.length; ++position) {
    if (trace.length > most_steps && position == most_steps / 2) {
      position = trace.length - (most_steps / 2) + 1;
      before.reset();
    }
    ShownStep step = trace.step(position);
    visit(position, step, before);
    before = std::move(step.state);
  }
}

}  // namespace vervet
