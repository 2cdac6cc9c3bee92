// Where a command's result goes.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>

#include "cli/options.hpp"

namespace vervet::cli {

/// --output.
Option output_option();

/// Tells the file guard of the inputs that the command line names, and of the seed log.
void protect_inputs(const Arguments& arguments);

/// Standard output, or a file that is replaced only once its new contents are complete.
class Output {
 public:
  /// Throws InputError at once if the file could not be written or is an input, so that no work is lost.
  explicit Output(std::optional<std::string> path);
  explicit Output(const Arguments& arguments);

  bool is_file() const { return path_.has_value(); }
  /// Throws InputError if the file has turned out to be an input.
  void refuse_input() const;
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
