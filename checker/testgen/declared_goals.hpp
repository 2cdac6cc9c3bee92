// The goals that a model declares for one cover: its actions, or its marks of one kind.
#pragma once

#include "testgen/cover.hpp"

namespace vervet::testgen {

struct DeclaredGoals {
  std::vector<CoverageGoal> goals;
  /// For each of the signature's actions, the indices in `goals` that it marks.
  std::vector<ActionMarks> marks;
  /// For each of the signature's goals, its index in `goals` if it is there.
  std::vector<std::optional<uint32_t>> index_of;

  /// The goals that an enabled step meets from the state, in ascending order.
  std::vector<uint32_t> met_by(const TransitionSystem& system, const Word* state, StepId step) const;
};

/// Whether the model is a graph, so that a cover of its actions is a cover of its edges.
bool has_vertices(const ModelSignature& signature);
/// A cover that has no declared goals gets those of `actions`, because it cannot try an action that is never enabled.
DeclaredGoals declared_goals(const ModelSignature& signature, Cover cover);

}  // namespace vervet::testgen
