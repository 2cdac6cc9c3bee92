// From the options of a command line to a check.
#pragma once

#include "check/check.hpp"
#include "cli/arguments.hpp"
#include "native/native_system.hpp"

namespace vervet::cli {

Option threads_option();
unsigned threads_from(const Arguments& arguments);
/// What says how to search, with the limits.
Options search_options();
CheckOptions check_options(const Arguments& arguments);
CheckResult check_model(const native::NativeSystem& system, CheckOptions options, const Arguments& arguments);

}  // namespace vervet::cli
