// Each command is in a file of its own.
#pragma once

#include "cli/command.hpp"

namespace vervet::cli {

Command check_command();
Command simulate_command();
Command step_command();
Command walk_command();
Command test_command();
Command conform_command();
Command seeds_command();
Command graph_command();
Command mutate_command();
Command diff_command();
Command fmt_command();
Command lsp_command();

}  // namespace vervet::cli
