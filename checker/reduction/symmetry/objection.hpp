// A place in a model that may tell the values of a symmetric type apart.
#pragma once

#include "reduction/symmetry/group.hpp"
#include "reduction/symmetry/program.hpp"

namespace vervet::symmetry {

/// What must be true each time a loop runs, for its order not to matter. The search tests it.
struct Proviso {
  /// The loop, or the reduction around it.
  const Node* node = nullptr;
  /// No round is an error, not even those after the one that ends the loop.
  bool never_fails = false;
  /// At most one round would end the loop.
  bool ends_once = false;
  /// At most one round reaches any of these assignments.
  std::set<const Node*> assignments;
  /// The operands of these are too small for a sum of them to overflow.
  std::set<const Node*> additions;

  bool is_empty() const { return !never_fails && !ends_once && assignments.empty() && additions.empty(); }
};

struct Objection {
  Span span;
  std::vector<const Type*> types;
  /// A clause, such as "this loop builds a list".
  std::string reason;
  /// If it has one, the objection stands only once that has failed.
  std::optional<Proviso> proviso;
};

}  // namespace vervet::symmetry
