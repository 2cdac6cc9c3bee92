// Cuts structured code at its labels. Reaching a label becomes a `return`, so the step from a label is just the rest of
// each block around it, and one more copy of each loop. No code is copied for a branch.
#pragma once

#include <functional>
#include <optional>

#include "frontend/vet/program.hpp"

namespace vervet::vet {

/// Until the code is cut, a label is an empty Block whose `number` is its position plus one.
std::optional<size_t> label_of(const Node& node);

/// The ways in which control can leave a statement.
struct Exits {
  bool falls_through = false;
  bool breaks = false;
  bool returns = false;
};

/// What to assume while following control.
struct PathFilter {
  /// Is told of each label that is reached, and says whether control goes on past it. Without this, it does.
  std::function<bool(size_t label)> passes;
  /// Whether a condition cannot have this value. A plain `true` or `false` is always understood.
  std::function<bool(const Node& condition, bool truth)> rules_out;
};

Exits exits_of(const Node& statement, const PathFilter& filter = {});

/// Turns each `for` that holds a label into a `while`, whose progress is in locals, and moves the label of a `while`
/// into each round. Throws InputError if a `loop`, which is a While with that `text`, can go round without a label.
const Node* with_resumable_loops(ir::Builder& build, const Node& body);

/// The code that runs from a label to the next, in a body whose loops are resumable. It ends with the label that it
/// reaches and a `return`. The end of the body counts as the label `end`.
const Node* code_from_label(ir::Builder& build, const Node& body, size_t label, size_t end);

}  // namespace vervet::vet
