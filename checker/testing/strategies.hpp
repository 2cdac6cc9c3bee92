// The ways to test something against a model: a monkey, covering walks, scenarios and saved runs. A failure comes back
// shrunk.
#pragma once

#include <memory>

#include "support/budget.hpp"
#include "testing/test_result.hpp"

namespace vervet {

namespace testgen {
class Planner;
}

/// Part `index` of `count`, from 0.
struct Shard {
  uint32_t index = 0;
  uint32_t count = 1;

  uint64_t share_of(uint64_t steps) const { return (steps / count) + (index < steps % count ? 1 : 0); }
};

enum class Monkey : uint8_t { Dumb, VaguelySmart, Smart };
/// "dumb", "vaguely-smart" or "smart".
std::string_view to_string(Monkey monkey);

inline constexpr uint64_t default_monkey_steps = 100'000;

struct MonkeyOptions {
  Monkey monkey = Monkey::Smart;
  uint64_t seed = 0;
  /// Without this, the monkey runs until the budget's timeout.
  std::optional<uint64_t> steps = default_monkey_steps;
  Shard shard;
};

TestResult test_with_monkey(const System& system, SystemUnderTest& sut, const MonkeyOptions& options, Budget& budget);
/// Plans a cover, and plans again wherever the system under test chooses an `observed` argument that the plan did not.
/// `rewrite` puts concrete values into the names of missed goals. `make_planner` may plan on another system, which has
/// the same runs in fewer states.
TestResult test_with_cover(const System& system, SystemUnderTest& sut, const testgen::Options& options, Shard shard,
                           Budget& budget, const std::function<void(Value&)>& rewrite = {},
                           const std::function<std::shared_ptr<testgen::Planner>()>& make_planner = {});
/// Runs each scenario once. They may be those of a model that has the same steps as `system`, and keeps history too.
TestResult test_with_scenarios(const System& system, const Scenarios& scenarios, SystemUnderTest& sut, Shard shard,
                               Budget& budget);
/// Each run begins with a Start. An action that the model does not enable must change nothing. If the runs are the
/// walks of a `cover`, only a program that supports refusals is sent such an action.
TestResult test_with_runs(const System& system, SystemUnderTest& sut, std::span<const Requests> runs, Shard shard,
                          Budget& budget, std::optional<testgen::Cover> cover = {});

}  // namespace vervet
