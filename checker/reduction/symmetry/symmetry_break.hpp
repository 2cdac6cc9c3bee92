// A place in a model that may tell the values of a symmetric type apart.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "ir/analysis/reachable_code.hpp"
#include "reduction/symmetry/group.hpp"

namespace vervet::symmetry {

/// What must be true each time a loop runs, for its order not to matter. The search tests it.
struct RuntimeCondition {
  /// The loop, or the reduction around it.
  const Node* node = nullptr;
  /// No round is an error, not even those after the one that ends the loop.
  bool never_fails = false;
  /// At most one round would end the loop.
  bool ends_once = false;
  /// At most one round reaches any of these assignments.
  std::set<const Node*> assignments;
  /// The operands of these nodes are too small for a sum of them to overflow.
  std::set<const Node*> additions;

  bool is_empty() const { return !never_fails && !ends_once && assignments.empty() && additions.empty(); }
};

struct SymmetryBreak {
  Span span;
  std::vector<const Type*> types;
  /// A clause, such as "this loop builds a list".
  std::string reason;
  /// If there is a condition, the symmetry is broken only once that has failed.
  std::optional<RuntimeCondition> condition;
};

}  // namespace vervet::symmetry
