// What a suite is asked to cover, and what it may cost.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "system/projection.hpp"

namespace vervet::testgen {

enum class Cover : uint8_t {
  States,
  Transitions,
  Actions,
  Pairs,
  Pairwise,
  Vertices,
  Requirements,
  Scenarios,
  Branches,
  Mutants,
  Refusals
};

inline constexpr std::array<std::string_view, 11> cover_names{"states",   "transitions", "actions",      "pairs",
                                                              "pairwise", "vertices",    "requirements", "scenarios",
                                                              "branches", "mutants",     "refusals"};
inline std::string_view to_string(Cover cover) { return cover_names[static_cast<size_t>(cover)]; }

/// Whether the cover's walks may have steps that the model forbids, and that a program must refuse.
inline bool has_forbidden_steps(Cover cover) {
  return cover == Cover::Branches || cover == Cover::Mutants || cover == Cover::Refusals;
}

/// Whether the model declares the cover's goals, so that they are known before any state is.
inline bool has_declared_goals(Cover cover) {
  return cover == Cover::Actions || cover == Cover::Vertices || cover == Cover::Requirements ||
         has_forbidden_steps(cover);
}

inline constexpr uint64_t most_restart_cost = 1'000'000'000;
inline constexpr uint32_t most_strength = 6;

/// A start and the steps after it, as Trace::replay takes them.
using Walk = std::vector<StepId>;

struct Mutants;
struct Part;

/// The steps of a scenario that holds. A walk that begins with them covers its requirements.
struct ScenarioRun {
  Walk walk;
  std::vector<std::string> requirements;
};

struct Options {
  Cover cover = Cover::States;
  /// States, transitions and pairs that look alike through this view are one goal.
  std::shared_ptr<const Projection> view;
  uint64_t restart_cost = 10;
  std::optional<uint32_t> max_length;
  /// How many parameters a goal of `pairwise` has.
  uint32_t strength = 2;
  /// The most steps in a whole suite.
  std::optional<uint64_t> step_budget;
  /// Whether a run may leave its plan, because the program under test has choices. A few walks are then not enough.
  bool may_leave_the_plan = false;
  /// If this is set, a suite begins with these walks, and adds what they miss. They are runs of the exact model.
  std::shared_ptr<const std::vector<Walk>> kept;
  /// For a cover of requirements.
  std::vector<ScenarioRun> scenarios;
  /// If this is set, the planner sees nothing else of the model.
  std::shared_ptr<const Part> part;
  /// A cover of mutants needs this.
  std::shared_ptr<const Mutants> mutants;
};

}  // namespace vervet::testgen
