// Runs two models side by side on the same actions, and finds the shortest run after which they differ.
#pragma once

#include "codegen/compiled_model.hpp"
#include "support/budget.hpp"
#include "system/verdict.hpp"

namespace vervet {

struct Difference {
  /// The run in each model that enables its last step.
  std::optional<Trace> old_run;
  std::optional<Trace> new_run;
  /// "enabled", "error", "observed", "result" or "state".
  std::string kind;
  std::vector<std::string> sentences;
};

struct Comparison {
  bool differs = false;
  /// How the models differ, unless that was not asked for, or `why_no_trace` says which limit came first.
  std::optional<Difference> difference;
  std::string why_no_trace;
  /// Why there may be a difference that was not found.
  std::optional<std::string> unfinished;
  /// Why finding no difference would mean nothing.
  std::optional<std::string> vacuous;
  /// The variables and parameterless functions that only one model has.
  std::vector<std::string> uncompared;
  /// The number of pairs of states.
  uint64_t states = 0;
  uint64_t depth = 0;
  /// The steps that both models cut, by the old one's assumptions.
  std::vector<CutCount> cuts;
  double seconds = 0;

  Result result() const;
};

struct CompareOptions {
  unsigned threads = 1;
  Limits limits;
  /// Whether to find out how the models differ, and not only whether they do.
  bool traces = true;
};

Comparison compare(const codegen::CompiledModel& old_system, const codegen::CompiledModel& new_system,
                   const CompareOptions& options);

}  // namespace vervet
