// Which walk and step first covers each requirement, and which properties check it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "testgen/cover.hpp"
#include "testgen/declared_goals.hpp"

namespace vervet::testgen {

struct TracedRequirement {
  /// Walks are counted from 1. Steps are numbered as reports show them, so the start is 0.
  struct Place {
    size_t walk = 0;
    size_t step = 0;
  };

  std::string name;
  std::optional<Place> covered_by;
  std::vector<std::string> properties;
};

class RequirementLog {
 public:
  explicit RequirementLog(const TransitionSystem& system, std::vector<ScenarioRun> scenarios = {});

  /// Replays the next walk. If it has run a `scenario` to its end, it covers that one's requirements too.
  void add(const Walk& walk, const std::string& scenario = {});
  /// Those that steps can cover come first, in the model's order.
  const std::vector<TracedRequirement>& requirements() const { return requirements_; }

 private:
  const TransitionSystem& system_;
  DeclaredGoals declared_;
  std::vector<ScenarioRun> scenarios_;
  std::vector<TracedRequirement> requirements_;
  size_t walks_ = 0;
};

}  // namespace vervet::testgen
