// The code that a search runs after its starts, and what is known about it as a whole.
#pragma once

#include <map>

#include "ir/model.hpp"

namespace vervet::symmetry {

using ir::Node;
using ir::Op;
using ir::Variable;

/// The value inside any conversions. They change how a value is written, and never which it is.
const Node& unconverted(const Node& node);
/// The variable that a node only reads, if that is all it does.
const Variable* variable_read_by(const Node& node);
/// Visits a tree, and the body of each function that it leads to, once.
void for_each_node_and_callee(const Node& node, const std::function<void(const Node&)>& visit);

class Program {
 public:
  Program(const ir::Model& model, std::span<const size_t> properties);

  /// Guards, and the bodies of actions, predicates and all that they call.
  const std::vector<const Node*>& bodies() const { return bodies_; }
  /// Each with the body that it stands in.
  const std::vector<std::pair<const Node*, const Node*>>& calls() const { return calls_; }
  /// Whether a property asks if a Cover is hit.
  bool has_trials() const { return has_trials_; }
  /// What an alias, or a local that is never assigned, was given.
  const Node* definition_of(const Variable* variable) const;
  /// The variables of which a reference parameter may be a part.
  std::set<const Variable*> referents_of(const Variable* variable) const;

  /// Whether two nodes are the same code, once names are replaced by their definitions.
  bool are_alike(const Node& a, const Node& b) const;
  /// False only where no state makes it an error.
  bool can_fail(const Node& node) const;

 private:
  void add_body(const Node* body);
  void add_function(const ir::Function* function);
  bool can_fail(const ir::Function& function) const;

  std::vector<const Node*> bodies_;
  std::vector<std::pair<const Node*, const Node*>> calls_;
  bool has_trials_ = false;
  std::set<const ir::Function*> functions_;
  /// Null for a variable with several.
  std::map<const Variable*, const Node*> definitions_;
  /// For each reference, the variables at the root of what it is given.
  std::multimap<const Variable*, const Variable*> roots_;
  mutable std::map<const ir::Function*, bool> failing_;
};

/// Whether two nodes are the same code, and so have the same value in the same state.
bool are_same(const Node& a, const Node& b);

}  // namespace vervet::symmetry
