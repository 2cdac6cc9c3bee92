// Tests with a model's scenarios. Each is followed step by step, because it may depend on what the system under test
// chooses.
#include <fmt/core.h>

#include <algorithm>

#include "search/scenario_search.hpp"
#include "support/text.hpp"
#include "testgen/scenario_walks.hpp"
#include "testing/strategies.hpp"
#include "testing/test_run.hpp"

namespace vervet {
namespace testing {
namespace {

/// A scenario that loops until some choice is made is given up after so many steps more than it needs.
constexpr size_t most_extra_steps = 100'000;

/// Returns false if the system under test chose an `observed` argument that the scenario did not ask for, or kept it
/// from its end. The walk is followed for as long as the choices allow.
bool play_scenario(const Scenarios& scenarios, const testgen::ScenarioWalk& planned, Session& session, Budget& budget) {
  std::vector<ScenarioStep> allowed;
  for_each_beginning(scenarios, budget, [&](ScenarioStep start) {
    if (start.step == planned.walk[0]) allowed.push_back(std::move(start));
  });
  ScenarioRequest request;
  for (size_t played = 0; played < planned.walk.size() + most_extra_steps; ++played) {
    budget.throw_if_stopped();
    auto next =
        std::ranges::find(allowed, planned.walk[std::min(played, planned.walk.size() - 1)], &ScenarioStep::step);
    const StepId wanted = next != allowed.end() ? next->step : allowed[0].step;
    const auto taken = session.play({played == 0 ? Request::Kind::Start : Request::Kind::Step, wanted});
    next = std::ranges::find(allowed, taken.value_or(no_step), &ScenarioStep::step);
    if (next == allowed.end()) return false;
    ScenarioStep here = std::move(*next);
    for (--request.repeats; request.repeats == 0;) {
      scenarios.resume(planned.scenario, here.position.data(), here.result.data(), budget.stop_flag());
      request = scenarios.request(planned.scenario, here.position.data());
    }
    if (request.kind == ScenarioRequest::Kind::End) return true;
    allowed = matching_steps(scenarios, here.position.data(), request, budget);
  }
  return false;
}

}  // namespace
}  // namespace testing

TestResult test_with_scenarios(const System& system, const Scenarios& scenarios, SystemUnderTest& sut, Shard shard,
                               Budget& budget) {
  testing::TestRun test(system, sut, {}, budget);
  return test.run([&](TestResult& result) {
    const std::vector<testgen::ScenarioWalk> walks = testgen::scenario_walks(scenarios, budget);
    if (walks.empty()) result.vacuous = "the model has no scenario to run";
    result.is_empty_shard = !walks.empty() && shard.index >= walks.size();
    GoalCount& count = result.cover.emplace(GoalCount{.kind = testgen::Cover::Scenarios});
    count.goals = (walks.size() + shard.count - 1 - shard.index) / shard.count;
    test.session().model().keep_history(false);
    for (size_t i = shard.index; i < walks.size(); i += shard.count) {
      const testgen::ScenarioWalk& planned = walks[i];
      bool has_ended = false;
      for (int tries = 0; tries < testing::tries_for_a_choice && !planned.obstacle && !has_ended; ++tries)
        has_ended = testing::play_scenario(scenarios, planned, test.session(), budget);
      test.session().settle();
      count.covered += has_ended ? 1 : 0;
      if (has_ended) continue;
      count.missed.push_back(
          {planned.name, planned.obstacle.value_or("the program never offered the choices that it needs")});
    }
    if (!count.missed.empty())
      result.incomplete = fmt::format("{} not run", counted(count.missed.size(), "scenario was", "scenarios were"));
  });
}

}  // namespace vervet
