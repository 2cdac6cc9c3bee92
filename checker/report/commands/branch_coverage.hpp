// Which branches and conditions of a model its runs can reach, as `vervet check --cover branches` reports it.
#pragma once

#include <boost/json/object.hpp>
#include <ostream>

#include "testgen/planner.hpp"

namespace vervet {

struct BranchCoverage {
  uint64_t reached = 0;
  std::vector<testgen::UnreachedGoal> unreached;
  /// Why nothing is known, if that is so.
  std::optional<std::string> why_unknown;
};

/// The planner has a cover of branches.
BranchCoverage branch_coverage(const testgen::Planner& planner);
void write_text(std::ostream& out, const BranchCoverage& coverage);
boost::json::object coverage_to_json(const BranchCoverage& coverage);

}  // namespace vervet
