// Edges, vertices and requirements can often be covered from a small part of a drawing's states, where flags and
// counters multiply those past any search; and a default bound can force restarts that the drawing does not.
#pragma once

#include "cli/arguments.hpp"
#include "codegen/native_system.hpp"
#include "testgen/planner.hpp"

namespace vervet::cli {

/// The planner for a cover of any model that `load_machine` gave. That of a drawing may have seen only the states
/// nearest to the start, or have wider bounds than `system`. It must outlive neither `system` nor the budget.
std::shared_ptr<testgen::Planner> choose_planner(const codegen::NativeSystem& system, const Arguments& arguments,
                                                 const testgen::Options& options, Budget& budget);

}  // namespace vervet::cli
