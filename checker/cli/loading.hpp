// From the files and options of a command line to a model.
#pragma once

#include "cli/options.hpp"
#include "codegen/compiled_model.hpp"
#include "ir/load_options.hpp"

namespace vervet::cli {

/// -D, and whatever else says how to read a model.
Options model_options();
/// Throws InputError for an option that suits none of the files on the command line.
ir::LoadOptions request_for(std::vector<std::string> paths, const Arguments& arguments);
/// Loads the model, and prints its warnings.
std::unique_ptr<ir::Model> load_model(const ir::LoadOptions& options);

}  // namespace vervet::cli
