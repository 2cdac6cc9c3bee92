// Decides a scenario by following it from each initial state and through each choice, breadth first. Runs that meet
// at one position are followed once. No state is visited that the scenario does not lead to.
#pragma once

#include "support/budget.hpp"
#include "system/scenario.hpp"
#include "system/verdict.hpp"

namespace vervet {

/// One way to do what a scenario asks for.
struct ScenarioStep {
  StepId step{};
  /// The position after it, from which the code has yet to be resumed. It is empty if the step is an error.
  std::vector<Word> position;
  std::vector<Word> result;
};

/// Calls `visit` for each initial state.
void for_each_beginning(const Scenarios& scenarios, const Budget& budget,
                        const std::function<void(ScenarioStep)>& visit);
/// The enabled steps that match a request, each taken once.
std::vector<ScenarioStep> matching_steps(const Scenarios& scenarios, const Word* position,
                                         const ScenarioRequest& request, const Budget& budget);

struct ScenarioResult {
  Verdict verdict;
  /// If it holds, a shortest run to its end. A long wait makes that large, so it is there only on request.
  std::vector<StepId> walk;
};

/// A limit of the budget on time or memory makes the verdict Incomplete. Those on states and depth do not apply.
ScenarioResult decide_scenario(const Scenarios& scenarios, size_t scenario, Budget& budget, bool wants_walk = false);

}  // namespace vervet
