// Finds the variables that make a state space large.
#pragma once

#include "search/store/store.hpp"
#include "support/budget.hpp"
#include "system/system.hpp"

namespace vervet {

struct Cardinality {
  std::string variable;
  uint64_t values = 0;
  /// Whether only some of the states were looked at, so that there may be more values.
  bool sampled = false;
};

/// The few variables that take the most values in the stored states, the widest first. It looks at a sample of bounded
/// size, and gives nothing if the budget's grace time ends first.
std::vector<Cardinality> widest_variables(const ModelSignature& signature, const Presenter& presenter,
                                          const Store& store, const Budget& budget);

}  // namespace vervet
