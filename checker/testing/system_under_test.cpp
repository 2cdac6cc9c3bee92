#include "testing/system_under_test.hpp"

#include <array>

namespace vervet {

Requests requests_for(std::span<const StepId> steps) {
  Requests run;
  for (const StepId step : steps) run.push_back({run.empty() ? Request::Kind::Start : Request::Kind::Step, step});
  return run;
}

std::string_view to_string(Request::Kind kind) {
  constexpr std::array names{"reset", "step", "reopen", "undo", "redo", "close", "observe"};
  return names[static_cast<size_t>(kind)];
}

bool SystemUnderTest::agrees(const Expectation& expected) try {
  compare(expected);
  return true;
} catch (const TestFailure& failed) {
  if (failed.mismatch.cause != Mismatch::Cause::Difference) throw;
  return false;
}

}  // namespace vervet
