// Chooses the argument lists for a `pairwise` cover before any walk is planned, so that the planner sees only those.
#pragma once

#include "support/budget.hpp"
#include "testgen/part.hpp"

namespace vervet::testgen {

struct ChosenArguments {
  /// It has every combination of arguments that the whole model has.
  Part part;
  /// Whether the whole model has so few transitions that it can be planned too.
  bool is_small = false;
};

/// `ignores_state` says for each action whether the same argument lists are enabled in every state. There is no result
/// where nothing could be left out, or where an error or a limit was met. Throws InputError for too many combinations.
std::optional<ChosenArguments> choose_argument_lists(const System& system, const Options& options,
                                                     const std::vector<bool>& ignores_state, Budget& budget);

}  // namespace vervet::testgen
