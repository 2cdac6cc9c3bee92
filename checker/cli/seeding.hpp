// The seed of a test: `--seed last`, the command that repeats a run, and whether the model is still the same.
#pragma once

#include "cli/options.hpp"
#include "ir/model.hpp"
#include "testing/seed_log.hpp"

namespace vervet::cli {

/// The values of options as they are typed, by long name. An empty list drops the option.
using OptionValues = std::map<std::string, std::vector<std::string>>;

/// Gives the arguments a numeric --seed. `last` also brings what they leave out from the last test of their model.
/// Where they name no model, it is the last test of all, and this moves to its folder.
Arguments with_seed(const Options& options, const Arguments& arguments);
/// The whole command line, without what would write over a file.
std::vector<std::string> repeat_words(const Options& options, const Arguments& arguments, OptionValues changes = {});

SeedRecord record_of(const Options& options, const Arguments& arguments, const ir::Model& model);
/// Warns if the seed's last run had other files or constants.
void warn_if_model_changed(const Options& options, const SeedRecord& record);

}  // namespace vervet::cli
