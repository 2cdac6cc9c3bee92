// Tests a subject against a System: with covering walks, a monkey or saved runs. A failure comes back shrunk.
#pragma once

#include "support/budget.hpp"
#include "system/shown_trace.hpp"
#include "system/verdict.hpp"
#include "testgen/cover.hpp"
#include "testing/system_under_test.hpp"

namespace vervet {

namespace testgen {
class Planner;
}

/// Part `index` of `count`, from 0.
struct Shard {
  uint32_t index = 0;
  uint32_t count = 1;
};

enum class Monkey : uint8_t { Dumb, VaguelySmart, Smart };
/// "dumb", "vaguely-smart" or "smart".
std::string_view to_string(Monkey monkey);

inline constexpr uint64_t default_monkey_steps = 100'000;

struct MonkeyOptions {
  Monkey monkey = Monkey::Smart;
  uint64_t seed = 0;
  /// Without this, it runs until the budget's timeout.
  std::optional<uint64_t> steps = default_monkey_steps;
  Shard shard;
};

struct FailingRun {
  /// From a Start to the request that failed. It has another Start if the failure needs what that leaves behind.
  Requests run;
  Mismatch mismatch;
  /// The steps after the start, before shrinking.
  size_t original_length = 0;
  /// It did not happen again when `run` was replayed.
  bool flaky = false;
  std::vector<std::string> notes;
  std::string log;

  /// Becomes the same failure as it was seen in another run.
  void take_over(FailingRun seen) {
    run = std::move(seen.run);
    mismatch = std::move(seen.mismatch);
    log = std::move(seen.log);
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
  /// The first of the others, unless a failure or a limit ended the test.
  std::vector<Missed> missed;
};

struct TestResult {
  /// Requests but for Start and Close, up to any failure; shrinking is not counted.
  uint64_t steps = 0;
  uint64_t runs = 0;
  /// Distinct ones that the subject went through. Past a limit, `counts_are_partial`.
  uint64_t states = 0;
  uint64_t transitions = 0;
  bool counts_are_partial = false;
  /// The whole test has steps, and all fell to other shards.
  bool is_empty_shard = false;
  std::optional<GoalCount> cover;
  std::vector<std::string> never_ran;
  std::vector<std::string> never_compared;

  std::optional<FailingRun> failure;
  /// A run that ends with an error in the model.
  std::optional<Trace> model_error;
  std::optional<std::string> incomplete;
  std::optional<std::string> vacuous;
  double seconds = 0;

  Result result() const {
    if (failure || model_error) return Result::Violated;
    return incomplete ? Result::Incomplete : vacuous ? Result::Vacuous : Result::Holds;
  }
};

TestResult test_with_monkey(const System& system, SystemUnderTest& subject, const MonkeyOptions& options,
                            Budget& budget);
/// Plans a cover, and plans again wherever the subject chooses an `observed` argument that the plan did not.
/// `rewrite` puts drawn values into the names of missed goals. `make_planner` may plan on another system, which has the
/// same runs in fewer states.
TestResult test_with_cover(const System& system, SystemUnderTest& subject, const testgen::Options& options, Shard shard,
                           Budget& budget, const std::function<void(Value&)>& rewrite = {},
                           const std::function<std::shared_ptr<testgen::Planner>()>& make_planner = {});
/// Each run begins with a Start. An action that the model does not enable must change nothing.
TestResult test_with_runs(const System& system, SystemUnderTest& subject, std::span<const Requests> runs, Shard shard,
                          Budget& budget);

/// The run with the states that the model expects. It refers to `system`.
ShownTrace show_run(const System& system, const Requests& run);

}  // namespace vervet
