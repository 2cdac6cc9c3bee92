#include "report/commands/branch_coverage.hpp"

#include "support/text.hpp"
#include "system/json.hpp"

namespace vervet {

BranchCoverage branch_coverage(const testgen::Planner& planner) {
  if (planner.error()) return {.why_unknown = "the model has an error"};
  BranchCoverage coverage{.unreached = planner.unreached()};
  for (testgen::GoalId goal = 0; goal < planner.graph().goals; ++goal)
    coverage.reached += planner.obstacle(goal) ? 0U : 1U;
  return coverage;
}

void write_text(std::ostream& out, const BranchCoverage& coverage) {
  if (coverage.why_unknown) {
    out << "branches were not counted: " << printable(*coverage.why_unknown) << "\n\n";
    return;
  }
  for (const testgen::UnreachedGoal& goal : coverage.unreached)
    out << (goal.is_impossible ? "infeasible  " : "not found   ") << printable(goal.name + ": " + goal.reason) << '\n';
  out << "reached: " << with_commas(coverage.reached) << " of "
      << counted(coverage.reached + coverage.unreached.size(), "branch", "branches") << "\n\n";
}

boost::json::object coverage_to_json(const BranchCoverage& coverage) {
  if (coverage.why_unknown) return {{"not_finished", json_text(*coverage.why_unknown)}};
  boost::json::array infeasible;
  boost::json::array not_found;
  for (const testgen::UnreachedGoal& goal : coverage.unreached) {
    (goal.is_impossible ? infeasible : not_found)
        .push_back({{"goal", json_text(goal.name)}, {"reason", json_text(goal.reason)}});
  }
  return {{"reached", coverage.reached}, {"infeasible", infeasible}, {"not_found", not_found}};
}

}  // namespace vervet
