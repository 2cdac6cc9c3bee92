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

/// Where one run of a scenario stands.
class ScenarioRun {
 public:
  ScenarioRun(const Scenarios& scenarios, const testgen::ScenarioWalk& planned, const Budget& budget)
      : scenarios_(scenarios), planned_(planned), budget_(budget) {
    for_each_beginning(scenarios, budget, [&](ScenarioStep start) { allowed_.push_back(std::move(start)); });
  }

  size_t length() const { return length_; }
  bool has_ended() const { return length_ > 0 && request_.kind == ScenarioRequest::Kind::End; }

  /// It keeps to the planned walk, as far as the choices so far allow.
  Request next_request() const {
    const StepId planned = length_ < planned_.walk.size() ? planned_.walk[length_] : no_step;
    const bool is_allowed = std::ranges::count(allowed_, planned, &ScenarioStep::step) > 0;
    return {length_ == 0 ? Request::Kind::Start : Request::Kind::Step, is_allowed ? planned : allowed_[0].step};
  }

  /// Returns false if the scenario did not ask for this step. It holds in the model, so its code does not fail.
  bool take(StepId step) {
    const auto found = std::ranges::find(allowed_, step, &ScenarioStep::step);
    if (found == allowed_.end()) return false;
    ScenarioStep here = std::move(*found);
    ++length_;
    for (--request_.repeats; request_.repeats == 0;) {
      scenarios_.resume(planned_.scenario, here.position.data(), here.result.data(), budget_.stop_flag());
      request_ = scenarios_.request(planned_.scenario, here.position.data());
    }
    allowed_ = matching_steps(scenarios_, here.position.data(), request_, budget_);
    return true;
  }

 private:
  const Scenarios& scenarios_;
  const testgen::ScenarioWalk& planned_;
  const Budget& budget_;
  ScenarioRequest request_;
  std::vector<ScenarioStep> allowed_;
  size_t length_ = 0;
};

/// Returns false if the choices of the system under test kept the scenario from its end.
bool play_scenario(const Scenarios& scenarios, const testgen::ScenarioWalk& planned, Session& session, Budget& budget) {
  std::optional<ScenarioRun> run(std::in_place, scenarios, planned, budget);
  while (!run->has_ended() && run->length() < planned.walk.size() + most_extra_steps) {
    budget.throw_if_stopped();
    const std::optional<StepId> taken = session.play(run->next_request());
    if (taken != no_step) {
      if (!taken || !run->take(*taken)) return false;
      continue;
    }
    // An earlier choice was not what it seemed, so the scenario is followed again along what really happened.
    run.emplace(scenarios, planned, budget);
    for (const Request request : session.run()) {
      if (!run->has_ended() && !run->take(request.step)) return false;
    }
  }
  return run->has_ended();
}

}  // namespace
}  // namespace testing

TestResult test_with_scenarios(const System& system, const Scenarios& scenarios, SystemUnderTest& sut, Shard shard,
                               Budget& budget) {
  testing::TestRun test(system, sut, {}, budget);
  testgen::RequirementLog requirements(system);
  TestResult whole = test.run([&](TestResult& result) {
    const std::vector<testgen::ScenarioWalk> walks = testgen::scenario_walks(scenarios, budget);
    if (walks.empty()) result.vacuous = "the model has no scenario to run";
    result.is_empty_shard = !walks.empty() && shard.index >= walks.size();
    GoalCount& count = result.cover.emplace(GoalCount{.kind = testgen::Cover::Scenarios});
    count.goals = (walks.size() + shard.count - 1 - shard.index) / shard.count;
    test.session().model().keep_history(false);
    for (size_t i = shard.index; i < walks.size(); i += shard.count) {
      const testgen::ScenarioWalk& planned = walks[i];
      // A failure leaves this loop by an exception.
      result.walks.push_back(
          {fmt::format("walk {}: {}", result.walks.size() + 1, planned.name), TestedWalk::Ending::Failed});
      bool has_ended = false;
      for (int tries = 0; tries < testing::tries_for_a_choice && !planned.obstacle && !has_ended; ++tries)
        has_ended = testing::play_scenario(scenarios, planned, test.session(), budget);
      test.session().settle();
      count.covered += has_ended ? 1 : 0;
      result.walks.back().ending = has_ended ? TestedWalk::Ending::Passed : TestedWalk::Ending::NotRun;
      testgen::Walk run;
      for (const Request request : test.session().run()) {
        if (has_ended && request.has_step()) run.push_back(request.step);
      }
      requirements.add(run, planned.name);
      if (has_ended) continue;
      count.missed.push_back(
          {planned.name, planned.obstacle.value_or("the program never offered the choices that it needs")});
    }
    if (!count.missed.empty())
      result.incomplete = fmt::format("{} not run", counted(count.missed.size(), "scenario was", "scenarios were"));
  });
  if (!whole.failure && !whole.walks.empty() && whole.walks.back().ending == TestedWalk::Ending::Failed)
    whole.walks.back().ending = TestedWalk::Ending::NotRun;
  whole.requirements = requirements.requirements();
  return whole;
}

}  // namespace vervet
