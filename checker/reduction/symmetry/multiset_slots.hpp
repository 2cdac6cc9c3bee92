// The variables that name a slot of a multiset. Permuting a state sorts its multisets again, so the only symmetric use
// of a slot's number is to get back to its element.
#pragma once

#include "ir/analysis/reachable_code.hpp"
#include "reduction/symmetry/group.hpp"

namespace vervet::symmetry {

class MultisetSlots {
 public:
  explicit MultisetSlots(const ir::ReachableCode& code);

  /// The multiset of which this variable names a slot, or null.
  const Node* multiset_of(const Variable* slot) const;
  /// Whether an argument of the node names a slot, and is used only to reach its element.
  bool is_proper(const Node& node, size_t argument) const;
  /// The nodes that reach into a multiset by something other than a slot of its own.
  const std::vector<const Node*>& misuses() const { return misuses_; }
  std::map<const ir::Type*, std::set<const Variable*>> by_type() const;

 private:
  void follow(const Node& call);

  const ir::ReachableCode& code_;
  std::map<const Variable*, const Node*> multisets_;
  std::vector<const Node*> misuses_;
};

}  // namespace vervet::symmetry
