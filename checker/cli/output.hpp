// Where a command's result goes.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>

#include "cli/arguments.hpp"

namespace vervet::cli {

/// --output.
Option output_option();

/// Standard output, or a file that is replaced only once its new contents are complete.
class Output {
 public:
  /// Throws InputError at once if the file could not be written, so that no work is lost.
  explicit Output(std::optional<std::string> path);
  explicit Output(const Arguments& arguments);

  bool is_file() const { return path_.has_value(); }
  /// Throws InputError if not all could be written.
  void write(const std::function<void(std::ostream&)>& contents) const;

 private:
  std::optional<std::string> path_;
  /// Where any links lead.
  std::filesystem::path target_;
  /// A device or a pipe cannot be replaced, only written to.
  bool is_special_ = false;
};

}  // namespace vervet::cli
