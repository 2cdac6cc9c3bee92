// The result of a test, for people, programs and CI servers.
#pragma once

#include <ostream>

#include "report/palette.hpp"
#include "system/concrete_values.hpp"
#include "testing/strategies.hpp"

namespace vervet {

/// What a report says beside the result.
struct TestContext {
  uint64_t seed = 0;
  /// The command, or whatever else, that repeats the test. A failure ends with it.
  std::string repeat;
  /// As in "models/oven.vet" and "smart monkey".
  std::string model;
  std::string driver;
  /// Where the model has `as` types.
  const ConcreteValues* drawn = nullptr;
  std::vector<const SymmetricType*> symmetric_types;
};

void write_text(std::ostream& out, const System& system, const TestResult& result, const TestContext& context,
                Palette palette = {});
/// Without a line break at its end.
void write_json(std::ostream& out, const System& system, const TestResult& result, const TestContext& context);
void write_junit(std::ostream& out, const System& system, const TestResult& result, const TestContext& context);

/// The rows in columns under "expected" and "actual".
void write_side_by_side(std::ostream& out, std::span<const Mismatch::Row> rows, Palette palette = {});
/// One line that says why the test did not pass, or nothing.
std::string headline(const TestResult& result);
/// With the drawn values.
ShownTrace shown_with(const TestContext& context, ShownTrace trace);

}  // namespace vervet
