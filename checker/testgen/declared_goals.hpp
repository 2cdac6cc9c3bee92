// The goals that a model declares for one cover: its actions, or its marks of one kind.
#pragma once

#include "testgen/cover.hpp"

namespace vervet::testgen {

/// What one step does for a cover.
struct MetGoals {
  /// They are in ascending order.
  std::vector<uint32_t> goals;
  /// Whether the step stands for a request that the program must refuse.
  bool is_forbidden = false;
};

struct DeclaredGoals {
  std::vector<CoverageGoal> goals;
  /// For each of the signature's actions, the indices in `goals` that it marks.
  std::vector<ActionMarks> marks;
  /// For each of the signature's goals, its index in `goals` if it is there.
  std::vector<std::optional<uint32_t>> index_of;

  /// The step must be enabled in the state.
  MetGoals met_by(const TransitionSystem& system, const Word* state, StepId step) const;
};

/// Whether the model is a graph, so that a cover of its actions is a cover of its edges.
bool has_vertices(const ModelSignature& signature);
/// A cover that has no declared goals gets those of `actions`, because it cannot try an action that is never enabled.
DeclaredGoals declared_goals(const ModelSignature& signature, Cover cover);
/// The goals of a cover of mutants, which the model's code does not mark.
DeclaredGoals declared_goals(const ModelSignature& signature, const Mutants& mutants);

}  // namespace vervet::testgen
