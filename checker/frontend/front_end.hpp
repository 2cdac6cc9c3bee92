// The one way from files to a model. A front end reads one language and yields IR, so no other code needs to know a
// file's format. To add a format, add a folder here and one entry to the table in front_end.cpp.
#pragma once

#include <memory>
#include <string_view>

#include "ir/load_options.hpp"

namespace vervet::frontend {

struct FrontEnd {
  /// As in "GraphWalker drawings".
  std::string_view name;
  /// Their case does not matter.
  std::vector<std::string_view> endings;
  /// Throws InputError.
  std::unique_ptr<ir::Model> (*load)(const ir::LoadOptions&);
  ir::Dialect dialect;
  /// Whether several files form one model.
  bool joins_files = false;
  /// Whether the check of a folder includes such files. Other tools use the other endings too.
  bool is_found_in_folders = false;
  /// If it does not, a file in a folder is listed as unchecked where it has one of these words, in any case.
  std::vector<std::string_view> keywords;
  /// The options that mean something only for this format.
  std::vector<std::string_view> options;
  /// Whether the language has patterns of steps.
  bool has_patterns = false;
  /// Gives a file's text in the standard style, if the language has one. Throws InputError.
  std::string (*format)(const std::string& path, std::string_view text) = nullptr;
};

/// The front end for the file's ending, or null if there is none.
const FrontEnd* find_front_end(const std::string& path);
/// The same, where a file with an unknown ending is in Vervet's own language.
const FrontEnd& front_end_for(const std::string& path);
/// As in "a .vet, .m or .json file", with the ending of every format.
std::string any_model_file();
/// Throws InputError unless the front end of one of the files has this option.
void require_option(std::string_view option, const std::vector<std::string>& paths);

/// Throws InputError.
std::unique_ptr<ir::Model> load(const ir::LoadOptions& options);

}  // namespace vervet::frontend
