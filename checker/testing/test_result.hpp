// What a test found. Every report on a test, and its exit code, is made from this.
#pragma once

#include "system/shown_trace.hpp"
#include "system/verdict.hpp"
#include "testgen/cover.hpp"
#include "testgen/requirement_log.hpp"
#include "testing/invented_ids.hpp"

namespace vervet {

struct FailingRun {
  /// From a Start to the request that failed. It has another Start if the failure needs what a reset leaves behind.
  Requests run;
  Mismatch mismatch;
  std::string log;
  /// The ids that the program invented in the run.
  std::vector<testing::IdBinding> ids;
  /// The run with the states that the model expects. It refers to the model.
  ShownTrace trace;
  /// The number of steps after the start, before shrinking.
  size_t original_length = 0;
  /// The failure did not happen again when the run was replayed.
  bool flaky = false;
  std::vector<std::string> notes;

  /// Becomes the same failure as it was seen in another run.
  void replace_with(FailingRun seen) {
    run = std::move(seen.run);
    mismatch = std::move(seen.mismatch);
    log = std::move(seen.log);
    ids = std::move(seen.ids);
  }
};

/// How far a cover got.
struct GoalCount {
  struct Missed {
    std::string goal;
    std::string reason;
  };

  testgen::Cover kind = testgen::Cover::Transitions;
  uint64_t goals = 0;
  uint64_t covered = 0;
  /// The first goals that were not covered. It is empty if a failure or a limit ended the test.
  std::vector<Missed> missed;
};

/// What was done about the variables that a program does not report.
struct Identification {
  /// The transitions whose targets were told from every state that any steps can tell them from.
  uint64_t confirmed = 0;
  uint64_t steps = 0;
  /// The variables that make no difference to any reply.
  std::vector<std::string> unrevealed;
};

/// One run of a cover, named for what it covers.
struct TestedWalk {
  enum class Ending : uint8_t { Passed, Failed, NotRun };

  std::string name;
  Ending ending = Ending::Passed;
};

struct TestResult {
  /// The requests other than Start and Close, up to any failure. Shrinking is not counted.
  uint64_t steps = 0;
  uint64_t runs = 0;
  /// How many of the steps the model forbids.
  uint64_t forbidden_steps = 0;
  /// The replies that fitted no state, and ended their runs because the program may have passed an assumption.
  uint64_t unexplained_replies = 0;
  /// The cover would have tried forbidden actions, if the program had supported refusals.
  bool skipped_refusals = false;
  /// The distinct states and transitions of the model that the test went through.
  uint64_t states = 0;
  uint64_t transitions = 0;
  /// There were too many of those to count them all.
  bool counts_are_partial = false;
  /// The whole test has steps, and all of them fell to other shards.
  bool is_empty_shard = false;
  std::optional<GoalCount> cover;
  std::vector<TestedWalk> walks;
  /// In a cover, where a step that passed first covered each.
  std::vector<testgen::TracedRequirement> requirements;
  std::optional<Identification> identification;
  std::vector<std::string> never_ran;
  std::vector<std::string> never_compared;

  std::optional<FailingRun> failure;
  std::optional<std::string> incomplete;
  std::optional<std::string> vacuous;
  double seconds = 0;

  Result result() const {
    if (failure) return Result::Violated;
    if (incomplete) return Result::Incomplete;
    return vacuous ? Result::Vacuous : Result::Holds;
  }
};

}  // namespace vervet
