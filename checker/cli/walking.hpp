// From the options of a command line to a machine and its cover, for `walk` and `test`.
#pragma once

#include "cli/options.hpp"
#include "testgen/compiled/compiled_machine.hpp"

namespace vervet::cli {

/// --cover, --view, --restart-cost and --max-length. Each command has its own --seed, limits and model options.
Options walk_options();
Option excuse_option();
/// Loads the one model that the arguments name, to suit their cover, monkey or replay, and prints its warnings.
testgen::CompiledMachine load_machine(const Arguments& arguments);
/// Without --cover, a drawing gets `actions` and any other model `usual`. The result must not outlive the machine.
testgen::Options cover_options(const testgen::CompiledMachine& machine, const Arguments& arguments,
                               testgen::Cover usual);

}  // namespace vervet::cli
