// Replays and shrinks runs of the command monkey.
#pragma once

#include <vervet/commands.hpp>

#include "api/recorded_run.hpp"
#include "api/testing.hpp"

namespace vervet::api::detail {

struct Call {
  uint32_t command = 0;
  Slot slot = 0;
};
using Calls = std::vector<Call>;

struct Rig {
  Stage& stage;
  const CommandSpecs& commands;
  /// One for each command.
  std::vector<std::unique_ptr<Tape>> tapes;
};

struct CommandFailure {
  /// The last is the one that failed.
  Calls calls;
  std::optional<Difference> difference;
  /// Where there is no difference.
  Mismatch error;
};

/// Inside a catch block.
CommandFailure current_failure(Calls calls);
/// Shrinks the failure, and replays what is left of it into `recorded`.
FailingRun shrink_and_record(Rig& rig, CommandFailure failure, RecordedRun& recorded);

}  // namespace vervet::api::detail
