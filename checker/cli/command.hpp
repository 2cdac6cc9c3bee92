// What a command is, and the program that picks one.
#pragma once

#include <functional>

#include "cli/options.hpp"

namespace vervet::cli {

struct Command {
  std::string name;
  /// What follows the name, as in "FILE…".
  std::string operands;
  std::string summary;
  std::vector<std::string> examples;
  Options options;
  /// Returns the exit code. Throws InputError for bad usage or input.
  std::function<int(const Arguments&)> run;
};

/// The whole program, given all that follows its name.
int run(const std::vector<std::string>& words);

}  // namespace vervet::cli
