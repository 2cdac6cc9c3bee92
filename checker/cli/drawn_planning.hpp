// Edges, vertices and requirements can often be covered from a small part of a drawing's states, where flags and
// counters multiply those past any search; and a default bound can force restarts that the drawing does not.
#pragma once

#include "cli/arguments.hpp"
#include "native/native_system.hpp"
#include "walk/planner.hpp"

namespace vervet::cli {

/// The planner for a cover of any model that `load_machine` gave. That of a drawing may have seen only the states
/// nearest to the start, or have wider bounds than `system`. It must outlive neither `system` nor the budget.
std::shared_ptr<walk::Planner> choose_planner(const native::NativeSystem& system, const Arguments& arguments,
                                              const walk::Options& options, Budget& budget);

}  // namespace vervet::cli
