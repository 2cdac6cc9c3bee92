#include "testgen/scenario_walks.hpp"

#include "search/scenario_search.hpp"
#include "support/text.hpp"

namespace vervet::testgen {

std::vector<ScenarioWalk> scenario_walks(const Scenarios& scenarios, Budget& budget) {
  std::vector<ScenarioWalk> walks;
  for (size_t scenario = 0; scenario < scenarios.headings().size(); ++scenario) {
    const PropertyHeading& heading = scenarios.headings()[scenario];
    if (heading.expected != Result::Holds) continue;
    ScenarioResult decided = decide_scenario(scenarios, scenario, budget, true);
    budget.throw_if_stopped();
    ScenarioWalk& planned = walks.emplace_back(ScenarioWalk{scenario, heading.name, std::move(decided.walk)});
    const Result result = result_of(decided.verdict);
    if (result == Result::Holds) continue;
    planned.obstacle = result == Result::Violated ? "the model itself violates it, as 'vervet check' shows"
                                                  : join(notes_of(decided.verdict));
  }
  return walks;
}

}  // namespace vervet::testgen
