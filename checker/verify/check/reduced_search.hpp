// Decides which reductions a check uses, and starts the search again when that changes.
#pragma once

#include "search/reduction_mode.hpp"
#include "search/search.hpp"

namespace vervet {

/// Each is null where it may not be used.
struct Reductions {
  Symmetry* symmetry = nullptr;
  PartialOrder* partial_order = nullptr;
  ReductionMode mode = ReductionMode::Auto;
};

/// Calls `explore` until a search counts. While each runs, and afterwards, `search` says which reductions it has.
/// The findings of a search that does not count are still right, and a later one may make them again.
Exploration explore_reduced(const TransitionSystem& system, SearchOptions& search, const Reductions& reductions,
                            Budget& budget);

}  // namespace vervet
