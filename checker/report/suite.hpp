// A suite of walks, in each of its formats. They are written a step at a time, and hold no timings, so the same model
// and seed give the same bytes.
#pragma once

#include <ostream>

#include "report/conditions.hpp"
#include "report/palette.hpp"
#include "system/concrete_values.hpp"
#include "testgen/planner.hpp"
#include "testgen/requirement_log.hpp"

namespace vervet {

struct NamedGoal {
  std::string name;
  std::string reason;
};

struct SuiteReport {
  const System& system;
  Budget& budget;
  /// The model's file, without its folder.
  std::string title;
  Conditions conditions;
  /// What to say where a goal is impossible.
  std::string_view how_to_excuse;
  testgen::Cover cover{};
  uint64_t restart_cost = 0;
  uint64_t seed = 0;
  ConcreteValues drawn{seed};
  /// Whether the format can say that a step must be refused.
  bool allows_forbidden_steps = true;

  testgen::Suite suite;
  uint64_t goals = 0;
  uint64_t covered = 0;
  /// Goals that the walks miss: all that were named, out of `goals - covered`.
  std::vector<NamedGoal> missed;
  /// The declared goals that no walk can meet. In a cover of declared goals, those not excused are in `missed` too.
  std::vector<testgen::UnreachedGoal> unreached;
  std::optional<std::string> cut_short;
  std::vector<testgen::TracedRequirement> requirements;

  Result result() const;
  /// Takes each walk's steps again, and shows it with concrete values. Throws Stopped when the budget says so.
  void for_each_walk(const std::ostream& out, const std::function<void(size_t index, const ShownTrace&)>& show) const;
  /// The same, with consecutive waiting as one step.
  void for_each_folded_walk(const std::ostream& out,
                            const std::function<void(size_t index, const ShownTrace&)>& show) const;
};

/// Plans the suite, counts what it covers by replaying it, and names up to `most_named` of the goals that it misses.
void plan_suite(const testgen::Planner& planner, SuiteReport& report, size_t most_named);

/// The same for the cover of scenarios.
void list_scenarios(const Scenarios& scenarios, SuiteReport& report);

/// The counts, the costs, any conditions, and the seed.
std::vector<std::string> summary_lines(const SuiteReport& report);
void write_summary(std::ostream& out, const SuiteReport& report, Palette palette = {});
void write_text(std::ostream& out, const SuiteReport& report, Palette palette = {});
void write_json(std::ostream& out, const SuiteReport& report);
/// What stands in a suite's place where the model has an error.
void write_json_error(std::ostream& out, const SuiteReport& report, const Trace& trace);
void write_checklist(std::ostream& out, const SuiteReport& report);
void write_doctest(std::ostream& out, const SuiteReport& report);
/// The header that a doctest suite includes, for the user to fill in.
void write_fixture(std::ostream& out, const SuiteReport& report);

}  // namespace vervet
