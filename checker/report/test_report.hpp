// The result of a test, for people, programs and CI servers.
#pragma once

#include <ostream>

#include "report/conditions.hpp"
#include "report/palette.hpp"
#include "system/concrete_values.hpp"
#include "testing/test_result.hpp"

namespace vervet {

/// What a report says beside the result.
struct TestContext {
  uint64_t seed = 0;
  /// The command, or whatever else, that repeats the test. A failure ends with it.
  std::string repeat;
  /// As in "models/oven.vet" and "smart monkey".
  std::string model;
  std::string driver;
  Conditions conditions;
  /// The values of the model's `as` types, if it can have any.
  const ConcreteValues* concrete = nullptr;
  /// The step in which time passes, if the model has one.
  StepId elapse = no_step;
  /// Once this is set, a long trace in JSON is cut short.
  const std::atomic<bool>* stop = nullptr;
};

void write_text(std::ostream& out, const TestResult& result, const TestContext& context, Palette palette = {});
/// Writes no line break at the end.
void write_json(std::ostream& out, const TestResult& result, const TestContext& context);

/// Prints on standard error at once, so that a crash in the code under test cannot lose the seed.
void print_seed_notice(const Location& test, uint64_t seed);

/// One line that says why the test did not pass, or nothing.
std::string headline(const TestResult& result);
/// The trace with the concrete values of `as` types, and its waiting folded.
ShownTrace shown_with(const TestContext& context, const FailingRun& failure);

}  // namespace vervet
