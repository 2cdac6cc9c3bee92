// Finds the models that a list of files and folders stands for. Every model in a folder is either checked or listed
// with the reason why it is not, so that none is passed over in silence.
#pragma once

#include <chrono>
#include <memory>

#include "ir/model.hpp"

namespace vervet::frontend {

struct Spec {
  /// There are several only where the files of a format join into one model.
  std::vector<std::string> paths;
  bool is_from_folder = false;
  /// This is null until the caller has loaded it.
  std::shared_ptr<ir::Model> model;
  std::chrono::steady_clock::duration load_time{};
  std::vector<Diagnostic> errors;
  /// Why it is not to be checked.
  std::string skipped;

  /// Whether it should have been loaded, and was not.
  bool is_unread() const { return model == nullptr && skipped.empty(); }
};

bool is_folder(const std::string& path);
/// Lists each file once, in the order given and by name within a folder. Links are followed. A folder that cannot be
/// read, or that has nothing to check, is a spec with an error.
std::vector<Spec> find_specs(const std::vector<std::string>& operands);
/// Skips the loaded files of a folder that only hold declarations for others to import. On its own, such a file would
/// be reported as a deadlock.
void skip_libraries(std::vector<Spec>& specs);

}  // namespace vervet::frontend
