// The scenarios of a compiled model. Their code is compiled as the actions of a second model, whose states are
// positions, and their assertions as its predicates.
#pragma once

#include "codegen/compiled_model.hpp"
#include "system/scenario.hpp"

namespace vervet::codegen {

/// The result must not outlive `system`. Throws Stopped soon after `stop` is set.
std::unique_ptr<Scenarios> compile_scenarios(const CompiledModel& system, const std::atomic<bool>* stop);

}  // namespace vervet::codegen
