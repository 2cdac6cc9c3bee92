// JUnit XML, which most CI servers show as a list of tests.
#pragma once

#include <ostream>
#include <span>

#include "report/test_report.hpp"
#include "system/verdict.hpp"

namespace vervet {

struct JunitCase {
  std::string name;
  /// Violated and vacuous are failures, and incomplete is an error.
  Result result = Result::Holds;
  Location where;
  /// One line that says what is wrong.
  std::string message;
  /// Any number of lines, such as a trace.
  std::string details;
  /// Servers show a skipped case as green, so this is only for what nobody asked to check, or what another case says
  /// is missing. Its result stays Holds.
  bool is_skipped = false;
};

struct JunitSuite {
  std::string name;
  double seconds = 0;
  std::vector<std::pair<std::string, std::string>> properties;
  std::vector<JunitCase> cases;
};

/// Any text is safe, even if it is not UTF-8.
void write_junit(std::ostream& out, std::span<const JunitSuite> suites);
void write_junit(std::ostream& out, const TestResult& result, const TestContext& context);

}  // namespace vervet
