// From the settings to a machine and its cover, for walks and tests.
#pragma once

#include "testgen/compiled/compiled_machine.hpp"
#include "testing/model_file/settings.hpp"

namespace vervet::model_file {

/// Throws InputError for a setting that suits none of the files in `settings`.
ir::LoadOptions load_options(std::vector<std::string> paths, const Settings& settings, const Limits& limits);
/// Loads the one model that the settings name, to suit their cover, monkey or replay.
testgen::CompiledMachine load_machine(const Settings& settings, const Limits& limits, const WarningHandler& warn);
/// Without a cover, a drawing gets `actions` and any other model `usual`. The result must not outlive the machine.
testgen::Options cover_options(const testgen::CompiledMachine& machine, const Settings& settings, testgen::Cover usual);

}  // namespace vervet::model_file
