#include "report/suite.hpp"

#include <algorithm>

#include "testgen/scenario_walks.hpp"
#include "testing/oracle.hpp"

namespace vervet {

Result SuiteReport::result() const {
  const bool are_all_excused = std::ranges::all_of(unreached, &testgen::UnreachedGoal::is_excused);
  if (cut_short || covered < goals || !are_all_excused) return Result::Incomplete;
  return goals == 0 ? Result::Vacuous : Result::Holds;
}

void SuiteReport::for_each_walk(const std::ostream& out,
                                const std::function<void(size_t, const ShownTrace&)>& show) const {
  for (size_t index = 0; index < suite.walks.size() && out; ++index) {
    std::optional<Trace> trace;
    if (!testgen::has_forbidden_steps(cover)) trace = Trace::replay(system, suite.walks[index]);
    ShownTrace shown = drawn.rewritten(trace ? show_trace(system, *trace)
                                             : testing::show_run(system, requests_for(suite.walks[index])));
    shown.step = [this, step_at = std::move(shown.step)](size_t position) {
      budget.throw_if_stopped();
      return step_at(position);
    };
    show(index, shown);
  }
}

void SuiteReport::for_each_folded_walk(const std::ostream& out,
                                       const std::function<void(size_t, const ShownTrace&)>& show) const {
  const StepId elapse = system.signature().elapse();
  for_each_walk(out, [&](size_t index, const ShownTrace& walk) {
    show(index, elapse == no_step ? walk : fold_waiting(walk, shown_positions(suite.walks[index], elapse)));
  });
}

void plan_suite(const testgen::Planner& planner, SuiteReport& report, size_t most_named) {
  testgen::Coverage coverage(planner);
  std::vector<testgen::UnreachedGoal> left_out;
  for (testgen::GoalId goal = 0; goal < coverage.goals() && !report.allows_forbidden_steps; ++goal) {
    if (!planner.needs_a_refusal(goal)) continue;
    coverage.give_up(goal);
    left_out.push_back({planner.describe(goal), "it needs a forbidden step, and this format has none", false, true});
  }
  report.suite = planner.plan(coverage);
  planner.replay(report.suite, coverage);
  report.goals = coverage.goals() - left_out.size();
  report.covered = coverage.covered();
  report.cut_short = planner.cut_short();
  report.conditions.cuts = planner.cuts();
  for (testgen::GoalId goal = 0; goal < coverage.goals() && report.missed.size() < most_named; ++goal) {
    if (coverage.is_covered(goal) || (!left_out.empty() && planner.needs_a_refusal(goal))) continue;
    report.budget.throw_if_stopped();
    constexpr size_t bytes_per_name = 512;
    if (report.missed.size() * bytes_per_name > report.budget.memory().left()) throw std::bad_alloc();
    report.missed.push_back(
        {planner.describe(goal, [&](Value& value) { report.drawn.rewrite(value); }),
         planner.obstacle(goal).value_or(report.suite.is_abridged ? "--budget leaves it out" : "the walks miss it")});
  }
  testgen::RequirementLog log(report.system, planner.scenarios());
  for (const testgen::Walk& walk : report.suite.walks) {
    report.budget.throw_if_stopped();
    log.add(walk);
  }
  report.requirements = log.requirements();
  report.unreached = planner.unreached();
  report.unreached.insert(report.unreached.end(), left_out.begin(), left_out.end());
}

void list_scenarios(const Scenarios& scenarios, SuiteReport& report) {
  testgen::Suite& suite = report.suite;
  testgen::RequirementLog log(report.system);
  for (testgen::ScenarioWalk& planned : testgen::scenario_walks(scenarios, report.budget)) {
    ++report.goals;
    if (planned.obstacle) {
      report.missed.push_back({planned.name, *planned.obstacle});
      continue;
    }
    log.add(planned.walk, planned.name);
    suite.steps += planned.walk.size() - 1;
    suite.walks.push_back(std::move(planned.walk));
  }
  report.requirements = log.requirements();
  report.covered = suite.walks.size();
  suite.cost = suite.lower_bound = suite.steps + (report.restart_cost * (std::max<uint64_t>(report.covered, 1) - 1));
}

}  // namespace vervet
