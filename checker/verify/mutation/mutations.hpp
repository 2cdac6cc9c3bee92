// The mutations of a model: small faults. Each is an edit of the source, and replaces the nodes that stand for that
// text, so that a person can make the same change and see the same verdict.
#pragma once

#include <map>

#include "ir/model.hpp"

namespace vervet {

struct Mutation {
  /// By the node that each replaces. There are several where the text is read more than once, as in copies of a file.
  std::map<const ir::Node*, const ir::Node*> replacements;
  /// The edit: the text to replace, and what takes its place.
  Span span;
  std::string text;
  /// As in "`x < 3` becomes `x <= 3`".
  std::string change;
};

/// Whether the user wrote this as an `and` or an `or`. `implies` and `x in 1..3` are lowered to those too.
bool is_written_junction(const ir::Node& node);

/// Lists them in the order of the source. They cover the actions and the functions that those call, but not what says
/// which behaviour is right: properties, assertions and `after` blocks. The replacements are added to the model's
/// nodes.
std::vector<Mutation> list_mutations(ir::Model& model);

/// Only the path from a mutated node up to each action and predicate is copied. The rest is shared with the original,
/// and so is its machine code, so the original must outlive the mutant. Several threads may call this at once.
std::shared_ptr<ir::Model> make_mutant(const ir::Model& original, const Mutation& mutation);

}  // namespace vervet
