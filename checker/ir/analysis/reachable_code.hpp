// Some code with all that it calls, and what its references may stand for: a flow-insensitive alias analysis.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "ir/model.hpp"

namespace vervet::ir {

class ReachableCode {
 public:
  struct CallSite {
    const Node* call = nullptr;
    /// The body in which the call stands.
    const Node* caller = nullptr;
  };

  /// The roots are guards and the bodies of functions.
  explicit ReachableCode(const std::vector<const Node*>& roots = {});

  /// The roots, and then the bodies of the functions that they call, each once.
  const std::vector<const Node*>& bodies() const { return bodies_; }
  const std::vector<CallSite>& calls() const { return calls_; }
  /// Whether a property asks if a Mark is met.
  bool has_trials() const { return has_trials_; }
  /// The value of a local that is never assigned, or the place of an alias. Null if it has none, or several.
  const Node* definition_of(const Variable* variable) const;
  /// The variable itself and, for a reference, those of which it may be a part.
  std::set<const Variable*> referents_of(const Variable* variable) const;
  /// Whether two nodes are the same code, once names are replaced by their definitions.
  bool are_alike(const Node& a, const Node& b) const;

 private:
  void scan(const Node* body);

  std::vector<const Node*> bodies_;
  std::vector<CallSite> calls_;
  bool has_trials_ = false;
  std::map<const Variable*, const Node*> definitions_;
  /// For each reference, the variables at the root of the places that it is given.
  std::multimap<const Variable*, const Variable*> roots_;
};

}  // namespace vervet::ir
