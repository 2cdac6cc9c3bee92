// The folder of --regressions. Each file in it is the JSON report of a test that failed, which --replay also reads.
#pragma once

#include "cli/arguments.hpp"
#include "report/test_report.hpp"

namespace vervet::cli {

/// Makes the folder if there is none, and returns its reports in the order of their names. Throws InputError.
std::vector<std::string> regressions_in(const std::string& folder);
/// Saves the report of a failure, under a name that depends only on its steps, and returns its path.
std::string save_regression(const std::string& folder, const TestResult& result, const TestContext& context);

}  // namespace vervet::cli
