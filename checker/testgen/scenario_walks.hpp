// The cover of a model's scenarios: a walk for each, which needs no planning.
#pragma once

#include "support/budget.hpp"
#include "system/scenario.hpp"
#include "testgen/planner.hpp"

namespace vervet::testgen {

struct ScenarioWalk {
  size_t scenario = 0;
  std::string name;
  Walk walk;
  /// Why there is no walk, if there is none.
  std::optional<std::string> obstacle;
};

/// Leaves out the scenarios that are expected not to hold. Throws Stopped as the budget says.
std::vector<ScenarioWalk> scenario_walks(const Scenarios& scenarios, Budget& budget);

}  // namespace vervet::testgen
