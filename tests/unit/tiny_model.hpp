// A random model that is small enough to reason about by brute force, and the meaning of formulas on it.
#pragma once

#include <set>

#include "support.hpp"

namespace vervet::test_support {

/// One variable, `s`. Each action has a target, or none, for each value of it.
struct TinyModel {
  struct Fair {
    bool strong;
    std::set<int> actions;
  };
  /// A state and the action that leaves it, or -1 for a run that has stopped.
  struct Position {
    int state;
    int action;
  };

  explicit TinyModel(Dice& dice);
  std::string text() const;

  int target(int state, int action) const { return targets[static_cast<size_t>(action)][static_cast<size_t>(state)]; }
  /// Whether going through these positions, and no others, again and again is fair.
  bool is_fair(std::span<const Position> loop) const;

  int states;
  int actions;
  std::set<int> starts;
  std::vector<std::vector<int>> targets;
  std::vector<Fair> fairness;
};

struct TinyFormula {
  static TinyFormula random(Dice& dice, const TinyModel& model, bool is_ltl, int depth);
  std::string text() const;

  /// At each position of a run that goes back to `loop` after its last.
  std::vector<bool> on_lasso(const TinyModel& model, std::span<const TinyModel::Position> run, size_t loop) const;
  /// Whether these positions alone show that the formula has this value at `at`. The last one's action is unknown.
  bool is_shown(const TinyModel& model, std::span<const TinyModel::Position> run, size_t at, bool truth) const;
  /// For CTL.
  std::set<int> states_where(const TinyModel& model) const;

  std::string op;
  /// The states of "in", or the actions of "taken" or "enabled".
  std::set<int> members;
  std::vector<TinyFormula> operands;
};

}  // namespace vervet::test_support
