// What a fixture and the command monkey share: differences, seeds, and the report.
#pragma once

#include <vervet/detail/comparing.hpp>
#include <vervet/report.hpp>

#include "testing/strategies.hpp"

namespace vervet::api::detail {

/// What `throw_difference` throws.
struct Difference {
  std::string name;
  Value expected;
  Value actual;
};

Mismatch mismatch_about(std::span<const Difference> differences);
/// Inside a catch block.
Mismatch mismatch_about_exception();

/// Says which it is, before anything can crash, unless the caller gave it.
uint64_t announce_seed(std::optional<uint64_t> given, const std::source_location& where);
TestReport report_on(const TestResult& result, uint64_t seed, std::string_view driver);

}  // namespace vervet::api::detail
