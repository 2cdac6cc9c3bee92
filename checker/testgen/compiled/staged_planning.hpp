// Declared goals can often be covered from a small part of the states, where flags and counters multiply those past any
// search. So a model with a control variable is planned in stages, by iterative deepening: first on ever more of the
// states near the start, and then with ever wider bounds if the imposed ones force restarts. Where the
// nearest states of any model miss a goal and the rest are too many, a guided search finds the walks.
#pragma once

#include "codegen/compiled_model.hpp"
#include "ir/load_options.hpp"
#include "testgen/planner.hpp"

namespace vervet::testgen {

using SharedPlanner = std::shared_ptr<Planner>;

/// The model without properties or history, and with the goals of the cover marked.
std::unique_ptr<ir::Model> load_machine(const ir::LoadOptions& options, Cover cover);

/// `system` is what `load_machine` gives for `loading`. A stage may load it again.
SharedPlanner plan_in_stages(const codegen::CompiledModel& system, const ir::LoadOptions& loading, const Options& cover,
                             Budget& budget);

}  // namespace vervet::testgen
