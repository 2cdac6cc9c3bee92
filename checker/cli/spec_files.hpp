// Loads the models of a check, and makes sure that each -D and --property applies to at least one.
#pragma once

#include "cli/arguments.hpp"
#include "frontend/folders.hpp"

namespace vervet::cli {

using frontend::Spec;

/// A file that is not a valid model gets its errors, and one whose loading is stopped gets no model. The others are
/// still loaded. Throws InputError for a -D or --property that none of them knows.
void load_specs(std::vector<Spec>& specs, const Arguments& arguments);
/// With several models, a -D is an error only if none of them has the constant.
void refuse_unused_defines(const Arguments& arguments, const std::set<std::string>& used);
/// Returns those of `names` that are properties of the model.
std::vector<std::string> properties_among(const std::vector<std::string>& names, const ir::Model& model);

}  // namespace vervet::cli
