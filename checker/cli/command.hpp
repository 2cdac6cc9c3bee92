// A command of the program, and the entry point that runs the one that the user names.
#pragma once

#include <functional>

#include "cli/options.hpp"

namespace vervet::cli {

/// The exit code for bad usage or input.
inline constexpr int bad_usage = 2;

struct Command {
  std::string name;
  /// What follows the name in the usage line, as in "FILE…".
  std::string operands;
  std::string summary;
  std::vector<std::string> examples;
  Options options;
  /// Returns the exit code. Throws InputError for bad usage or input.
  std::function<int(const Arguments&)> run;
};

/// Returns the exit code of `work`. If that throws, this prints the error, and returns the exit code for its kind.
int report_failures(const std::function<int()>& work);
/// Runs the whole program on the words that follow its name.
int run(const std::vector<std::string>& words);

}  // namespace vervet::cli
