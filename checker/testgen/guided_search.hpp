// Finds walks to the declared goals of a model that is too large to explore. It heads for one goal after another by a
// greedy best-first search, with deferred evaluation and a second queue for helpful steps (Richter and Helmert, 2009).
#pragma once

#include "testgen/declared_goals.hpp"
#include "testgen/part.hpp"
#include "testgen/relaxed_plan.hpp"

namespace vervet::testgen {

struct Guidance {
  const DeclaredGoals& declared;
  const RelaxedModel& relaxed;
  /// For each action, whether it is known that no run takes it. This may be empty.
  std::vector<bool> is_dead;
  /// Each of these is used if it meets a goal that the search misses.
  std::vector<Walk> spare_walks;
  /// How much work may go into searches that fail. A unit is about one step that is tried.
  uint64_t patience = 0;
};

/// The same input gives the same walks. If the search meets an error in the model, the part holds the way to it.
Part search_for_goals(const System& system, const Options& options, const Guidance& guidance, Budget& budget);

}  // namespace vervet::testgen
