// The variables that name a slot of a multiset. Permutation a state sorts its multisets anew, so a slot's number may
// only lead back to its own element.
#pragma once

#include "ir/analysis/reachable_code.hpp"
#include "reduction/symmetry/group.hpp"

namespace vervet::symmetry {

class MultisetSlots {
 public:
  explicit MultisetSlots(const ir::ReachableCode& code);

  /// Null for a variable that is no slot.
  const Node* multiset_of(const Variable* slot) const;
  /// Whether an argument is a slot, used as one.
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
