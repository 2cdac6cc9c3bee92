// The walks of a committed suite that a new plan must keep.
#pragma once

#include "system/concrete_values.hpp"
#include "testgen/cover.hpp"
#include "testing/model_file/settings.hpp"

namespace vervet::model_file {

/// Puts the walks of `settings.keep` that are still runs of the model into `cover`, and warns of the others. `concrete`
/// gets the values that the file names. Without a seed in the settings it also gets the file's seed, which is returned.
/// If it `leaves_steps_out`, a walk loses the forbidden steps that the cover cannot have, and is still kept.
/// Throws InputError if the file is no suite.
std::optional<uint64_t> keep_walks(const Settings& settings, const System& system, bool allows_forbidden_steps,
                                   testgen::Options& cover, ConcreteValues& concrete, Budget& budget,
                                   const WarningHandler& warn, bool leaves_steps_out = false);

}  // namespace vervet::model_file
