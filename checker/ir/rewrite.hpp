// Makes changed copies of IR. Nodes are immutable, so a copy shares all that it leaves unchanged with the original,
// which must outlive it. Nothing is folded, and so no error that the code could raise is lost.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "ir/model.hpp"

namespace vervet::ir {

class Rewriter {
 public:
  /// Returns what takes a node's place. To keep the node and go on below it, it returns `rewrite_parts(node)`.
  using Rule = std::function<const Node*(const Node&, Rewriter&)>;

  /// New nodes and functions are added to `owner`.
  Rewriter(Model& owner, Rule rule) : owner_(owner), rule_(std::move(rule)) {}

  /// Applies the rule to one tree, and not to the functions that it calls.
  const Node* rewrite(const Node& node) { return rule_(node, *this); }
  /// The node with the rule applied to its arguments. If none changes, that is the node itself.
  const Node* rewrite_parts(const Node& node);
  /// Applies the rule to the owner's starts, actions, predicates and observables, and to all that they call.
  void rewrite_model();

 private:
  void rewrite_function(const Function& function);
  const Function* copy_of(const Function* function) const;

  Model& owner_;
  Rule rule_;
  std::map<const Function*, const Function*> copies_;
};

/// The expression with each of `variables` replaced by the value in the same position.
const Node* substitute(Model& owner, const Node& expression, std::span<const Variable* const> variables,
                       std::span<const Node* const> values);

/// A model with the same state, actions and properties, whose code can then be rewritten.
std::shared_ptr<Model> variant_of(const Model& original);

}  // namespace vervet::ir
