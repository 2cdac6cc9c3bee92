#pragma once

#include "cli/command.hpp"

namespace vervet::cli {

Command check_command();

inline std::vector<Command> all_commands() {
  return {
      check_command(),
  };
}

}  // namespace vervet::cli
