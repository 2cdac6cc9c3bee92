// The options that several commands have for a search, and the calls that turn them into a check.
#pragma once

#include "cli/options.hpp"
#include "codegen/compiled_model.hpp"
#include "verify/check/check.hpp"

namespace vervet::cli {

Option deadlock_option();
Option threads_option();
unsigned threads_from(const Arguments& arguments);
/// The options that say how to search, and the limits.
Options search_options();
CheckOptions check_options(const Arguments& arguments);
CheckResult check_model(const codegen::CompiledModel& system, CheckOptions options, const Arguments& arguments);

}  // namespace vervet::cli
