// Replays, shrinks and shows a failing run of the command monkey.
#pragma once

#include <vervet/commands.hpp>

#include "api/testing.hpp"

namespace vervet::api::detail {

/// The object under test, and the commands that act on it.
struct Harness {
  ObjectUnderTest& sut;
  const CommandSpecs& specs;
  /// One for each spec.
  std::vector<std::unique_ptr<Command>> commands;
};

struct Call {
  uint32_t command = 0;
  ArgumentsId arguments = 0;

  bool operator==(const Call&) const = default;
};

struct CommandFailure {
  /// The last call is the one that failed.
  std::vector<Call> calls;
  std::optional<Difference> difference;
  /// What was thrown, where there is no difference.
  Mismatch error;
};

/// Must be called inside a catch block.
CommandFailure current_failure(std::vector<Call> calls);
FailingRun shrink_and_show(Harness& harness, CommandFailure failure, const Budget& budget);

}  // namespace vervet::api::detail
