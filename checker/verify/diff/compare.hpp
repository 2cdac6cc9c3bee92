// Runs two models side by side on the same actions, and finds the shortest run after which they differ.
#pragma once

#include "support/budget.hpp"
#include "system/verdict.hpp"
#include "verify/diff/alignment.hpp"

namespace vervet {

/// A run in the steps of each model. The last step is the one that differs, and is `no_step` in a model that lacks it.
struct Divergence {
  std::vector<StepId> old_steps;
  std::vector<StepId> new_steps;
};

struct Comparison {
  std::optional<Divergence> divergence;
  /// Why there may be a difference that was not found.
  std::optional<std::string> unfinished;
  /// Why finding no difference would mean nothing.
  std::optional<std::string> vacuous;
  /// Pairs of states.
  uint64_t states = 0;
  uint64_t depth = 0;
  double seconds = 0;

  Result result() const;
};

Comparison compare(const Side& old_side, const Side& new_side, unsigned threads, const Limits& limits);

struct Difference {
  /// The run in each model that enables its last step.
  std::optional<Trace> old_run;
  std::optional<Trace> new_run;
  /// "enabled", "error", "result" or "state".
  std::string kind;
  std::vector<std::string> sentences;
};

Difference describe(const Side& old_side, const Side& new_side, const Divergence& divergence);

}  // namespace vervet
