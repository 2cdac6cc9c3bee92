// The cone of influence (Clarke, Grumberg and Peled, "Model Checking", 1999): the variables that something observes,
// those from which they are computed, and so on. The value of any other can change nothing that is observed.
#pragma once

#include <map>
#include <set>
#include <vector>

namespace vervet::ir {

template <class Variable>
class ConeOfInfluence {
 public:
  void observe(Variable variable) {
    for (std::vector pending{variable}; !pending.empty();) {
      const Variable next = pending.back();
      pending.pop_back();
      if (members_.insert(next).second) pending.insert(pending.end(), sources_[next].begin(), sources_[next].end());
    }
  }
  /// Says that what is assigned to `target` may depend on `source`.
  void add_flow(Variable source, Variable target) {
    sources_[target].insert(source);
    if (contains(target)) observe(source);
  }
  bool contains(Variable variable) const { return members_.contains(variable); }

 private:
  std::set<Variable> members_;
  std::map<Variable, std::set<Variable>> sources_;
};

}  // namespace vervet::ir
