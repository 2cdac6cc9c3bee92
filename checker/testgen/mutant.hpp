// The mutants of a model, as a cover of them needs them. They have the model's steps, and pack their states alike.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "system/system.hpp"

namespace vervet::testgen {

struct Mutant {
  std::shared_ptr<const TransitionSystem> system;
  /// The signature's actions whose code is not the model's.
  std::vector<size_t> actions;
  /// Whether a function that a program may report has another value in the state. It is empty if none has changed.
  std::function<bool(const Word* state)> changes_a_function;
};

struct Mutants {
  /// There is one for each mutant.
  std::vector<CoverageGoal> goals;
  /// The mutant's `while` loops fail after so many rounds. With `nullopt` they have the language's limit.
  std::function<Mutant(size_t index, std::optional<uint32_t> most_rounds)> make;
  /// The model itself with such a limit. No action or function has changed if it has no `while` loop.
  std::function<Mutant(uint32_t most_rounds)> with_short_loops;
};

}  // namespace vervet::testgen
