// What a fixture and the command monkey share: differences, seeds, and the report.
#pragma once

#include <vervet/detail/comparing.hpp>
#include <vervet/report.hpp>

#include "report/test_report.hpp"
#include "testing/strategies.hpp"

namespace vervet::api::detail {

/// What `throw_difference` throws.
struct Difference {
  std::string name;
  Value expected;
  Value actual;
};

Mismatch mismatch_about(std::span<const Difference> differences);
/// Describes the exception that is being handled, so it must be called inside a catch block.
Mismatch mismatch_about_exception();

/// Chooses the seed. Unless the caller gave it, it is printed now, before anything can crash.
uint64_t announce_seed(std::optional<uint64_t> given, const std::source_location& where);
/// Throws Misuse for options of a monkey together with those of a cover.
void refuse_mixed(bool has_monkey, bool has_steps, bool plans, const std::source_location& where);
/// Adds to the context how to repeat the test.
TestReport report_on(const TestResult& result, TestContext context);
TestReport report_on(const TestResult& result, uint64_t seed, std::string_view driver, Conditions conditions = {});

}  // namespace vervet::api::detail
