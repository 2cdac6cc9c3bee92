// Decides LTL and CTL properties on the graph that the search left.
#pragma once

#include "explore/search.hpp"
#include "system/verdict.hpp"

namespace vervet {

class TemporalChecker {
 public:
  TemporalChecker(const System&, const Exploration&, Budget&) {}
  Verdict decide(const PropertyOutline&) { return Incomplete{"temporal properties are not decided yet"}; }
};

}  // namespace vervet
