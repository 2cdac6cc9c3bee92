// The seed of a test or a simulation: `--seed last`, the command that repeats a run, and whether the model is still the
// same.
#pragma once

#include "cli/command.hpp"
#include "ir/model.hpp"
#include "testing/seed_log.hpp"

namespace vervet::cli {

/// The values of options as they are typed, by long name. An empty list drops the option.
using OptionValues = std::map<std::string, std::vector<std::string>>;

/// Gives the arguments a numeric --seed. `last` also brings what they leave out from the last test of their model.
/// Where they name no model, it is the last test of all, and this moves to its folder.
Arguments with_seed(const Command& command, const Arguments& arguments);
/// The whole command line, without what would write over a file.
std::vector<std::string> repeat_words(const Command& command, const Arguments& arguments, OptionValues changes = {});

SeedRecord record_of(const Command& command, const Arguments& arguments, const ir::Model& model);
/// Adds the run to the seed log. If the user gave the seed, it warns if that last ran with other files or constants.
void log_seed(const Command& command, const SeedRecord& record, bool was_given, std::optional<SeedLogEntry>& entry);

}  // namespace vervet::cli
