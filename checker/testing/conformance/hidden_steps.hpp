// The steps that may have happened between two lines of a log.
#pragma once

#include "codegen/compiled_model.hpp"
#include "testing/state_set.hpp"

namespace vervet::testing {

struct HiddenSteps {
  std::vector<Range> steps;
  /// This is there if a pattern names a member of a collection, so that it depends on the state what matches.
  StateSet::Filter filter;
};

/// The spontaneous steps, and those that match the model's hidden patterns. The result refers to the system.
HiddenSteps hidden_steps(const codegen::CompiledModel& system);

}  // namespace vervet::testing
