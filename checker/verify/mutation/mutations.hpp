// The mutations of a model: small faults. Each replaces one node of the IR, and is also an edit of the source,
// so that a person can make the same change and see the same verdict.
#pragma once

#include "ir/model.hpp"

namespace vervet {

struct Mutation {
  const ir::Node* site = nullptr;
  const ir::Node* replacement = nullptr;
  /// The edit: the text to replace, and what takes its place.
  Span span;
  std::string text;
  /// As in "`x < 3` becomes `x <= 3`".
  std::string change;
};

/// Lists them in the order of the source. They cover the actions and the functions that those call, but not what says
/// which behaviour is right: properties, assertions and `after` blocks. The replacements are added to the model's
/// nodes.
std::vector<Mutation> list_mutations(ir::Model& model);

/// Only the path from the mutated node up to each action and predicate is copied. The rest is shared with the original,
/// and so is its machine code, so the original must outlive the mutant. Several threads may call this at once.
std::shared_ptr<ir::Model> make_mutant(const ir::Model& original, const Mutation& mutation);

}  // namespace vervet
