// Decides LTL and CTL properties on the graph that the search left.
#pragma once

#include <memory>

#include "search/search.hpp"
#include "system/verdict.hpp"

namespace vervet {

class TemporalChecker {
 public:
  /// The exploration has kept its graph, and has a state at least.
  TemporalChecker(const System& system, const Exploration& exploration, Budget& budget);
  TemporalChecker(const TemporalChecker&) = delete;
  TemporalChecker& operator=(const TemporalChecker&) = delete;
  ~TemporalChecker();

  /// Throws InputError if the property is past a limit, so that this can be said before the search.
  static void refuse_oversized(const PropertyInfo& property);

  /// On an unfinished graph a violation is still real, and nothing else means anything. Throws Stopped and
  /// std::bad_alloc.
  Verdict decide(const PropertyInfo& property);

 private:
  struct Shared;
  std::unique_ptr<Shared> shared_;
};

}  // namespace vervet
