// Decides whether a log is a run of a model. Each run of the log has the set of states that its lines so far allow, and
// a line fails when it leaves none. What a line does to a set is remembered, so this builds only the part of a
// deterministic automaton that the log goes through, as a lazy regular-expression matcher does (Thompson, 1968).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codegen/compiled_model.hpp"
#include "support/budget.hpp"

namespace vervet::testing {

struct ConformanceOptions {
  /// The log's file, or "-" for standard input.
  std::string path;
  /// The key whose value says which run a line belongs to.
  std::optional<std::string> by;
  /// The patterns of the steps that the log leaves out. The model must have been loaded with them.
  std::vector<std::string> hidden;
};

struct LogFailure {
  /// It counts from 1.
  uint64_t line = 0;
  std::string text;
  std::string message;
  /// The first of the states that were possible before the line, each as "a = 1, b = 2", and the number of them all.
  std::vector<std::string> states;
  uint64_t state_count = 0;
};

struct Conformance {
  uint64_t lines = 0;
  uint64_t steps = 0;
  uint64_t runs = 0;
  /// The states and transitions of the model that the log leaves no doubt about.
  uint64_t states = 0;
  uint64_t transitions = 0;
  bool counts_are_partial = false;
  uint64_t actions = 0;
  std::vector<std::string> never_ran;

  std::optional<LogFailure> failure;
  std::optional<std::string> incomplete;
  double seconds = 0;

  Result result() const {
    if (failure) return Result::Violated;
    if (incomplete) return Result::Incomplete;
    return steps == 0 ? Result::Vacuous : Result::Holds;
  }
};

/// Throws InputError for a line that is not well formed.
Conformance check_log(const codegen::CompiledModel& system, const ConformanceOptions& options, Budget& budget);

}  // namespace vervet::testing
