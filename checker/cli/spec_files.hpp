// From the files and folders of a command line to the models to check.
#pragma once

#include "cli/arguments.hpp"
#include "ir/model.hpp"

namespace vervet::cli {

struct Spec {
  /// Several only for drawings, which make one model together.
  std::vector<std::string> paths;
  bool is_from_folder = false;
  /// Null if there are errors.
  std::shared_ptr<ir::Model> model;
  std::vector<Diagnostic> errors;
  /// Why there is nothing to check in it.
  std::string skipped;
};

bool is_folder(const std::string& path);
/// In the order given, and by name within a folder, each once. A folder with no model is a spec with an error.
std::vector<Spec> find_specs(const std::vector<std::string>& operands);
/// A file that is no valid model gets its errors, and does not keep the others from being read. Throws InputError
/// for a -D or --property that none of them knows.
void load_specs(std::vector<Spec>& specs, const Arguments& arguments);
/// With several models, a -D is an error only if none of them has the constant.
void refuse_unused_defines(const Arguments& arguments, const std::set<std::string>& used);
/// Those of `names` that the model has, or all that it has where there are no names.
std::vector<std::string> properties_among(const std::vector<std::string>& names, const ir::Model& model);

}  // namespace vervet::cli
