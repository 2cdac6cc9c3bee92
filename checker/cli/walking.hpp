// From the options of a command line to a cover, for `walk` and `test`.
#pragma once

#include "cli/options.hpp"
#include "codegen/native_system.hpp"
#include "testgen/planner.hpp"

namespace vervet::cli {

/// --cover, --view, --restart-cost and --max-length. Each command has its own --seed, limits and model options.
Options walk_options();
/// Whether the cover counts no states, so that a drawing's counters may be capped. Their values are then not the true
/// ones.
bool may_cap_counters(const Arguments& arguments);
/// Without --cover, a drawing gets `actions` and any other model `usual`. The result must not outlive the system.
testgen::Options cover_options(const codegen::NativeSystem& system, const Arguments& arguments, testgen::Cover usual);

}  // namespace vervet::cli
