// What `check` and `simulate` share: loading the models, and writing the reports.
#pragma once

#include "cli/options.hpp"
#include "codegen/compiled_model.hpp"
#include "verify/check/check.hpp"

namespace vervet::cli {

using ModelCheck = std::function<CheckResult(const codegen::CompiledModel&, CheckOptions)>;

/// --format, --output and --report.
Options check_report_options();
/// Calls `check_one` for each model that the arguments name. Returns the exit code.
int check_and_report(const Arguments& arguments, const ModelCheck& check_one);

}  // namespace vervet::cli
