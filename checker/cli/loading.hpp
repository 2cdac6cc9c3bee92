// From the files and options of a command line to a model.
#pragma once

#include "cli/options.hpp"
#include "codegen/native_system.hpp"
#include "ir/load_options.hpp"

namespace vervet::cli {

/// -D, and whatever else says how to read a model.
Options model_options();
/// The defines and the view.
ir::LoadOptions request_for(std::vector<std::string> paths, const Arguments& arguments);
/// Picks the front end by the file's ending, and prints its warnings.
std::unique_ptr<ir::Model> load_model(const ir::LoadOptions& request);
/// The one model that the arguments name, without properties or history, as walks and tests want it.
std::unique_ptr<codegen::NativeSystem> load_machine(const Arguments& arguments, bool may_cap_counters = false);
/// The drawing that the arguments name, read again with this bound, and without its warnings.
std::unique_ptr<codegen::NativeSystem> load_bounded_drawing(const Arguments& arguments, int64_t bound,
                                                            bool may_cap_counters);
/// The drawing that the arguments name, with counters that may go as far as JavaScript's: to replay, not to search.
std::unique_ptr<codegen::NativeSystem> load_unbounded_drawing(const Arguments& arguments);

}  // namespace vervet::cli
