// The coverage goals that a model declares. A step meets a goal when it runs a statement that marks the goal.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace vervet {

enum class GoalKind : uint8_t {
  Edge,
  Vertex,
  Requirement,
  Statement,
  Forbidden,  // no cover counts it: the step stands for a request that the program must refuse
  Auxiliary,  // no cover counts it: the model's own code asks whether it is met
};

struct CoverageGoal {
  GoalKind kind = GoalKind::Statement;
  /// No other goal of its kind has this name.
  std::string name;
  /// The name as it was written, which other goals may share.
  std::string plain_name;
  /// Whether the user accepts that no run meets it.
  bool is_excused = false;
  /// Says why no run can meet the goal. `is_dead` says for each action whether it is never enabled.
  std::function<std::string(const std::vector<bool>& is_dead)> why_impossible = [](const std::vector<bool>&) {
    return "no step meets it";
  };
};

/// The goals that an action marks, as indices of the model's goals.
struct ActionMarks {
  /// Every step of the action meets these.
  std::vector<uint32_t> always;
  /// It depends on the state and the arguments whether a step meets these.
  std::vector<uint32_t> sometimes;
};

/// A vertex or an edge that a walk passes, as another tool's test harness knows it.
struct VisitedElement {
  std::string id;
  std::string name;
  std::string model;
  /// The values that test code must give to variables during this step.
  std::vector<std::pair<std::string, std::string>> data;
};

}  // namespace vervet
