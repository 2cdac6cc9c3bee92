// The options that `walk` and `test` share.
#pragma once

#include "cli/options.hpp"

namespace vervet::cli {

/// --cover, --view, --restart-cost and --max-length. Each command has its own --seed, limits and model options.
Options walk_options();
Option excuse_option();

}  // namespace vervet::cli
