// The quick way to a canonical form, for many states at once and with no branch on any of them: colour the points,
// and sort them by a network. That settles a state if the points that still tie are twins which nothing points to.
// Whether it does is the same for a whole orbit, so the other orbits can have their forms chosen in another way.
#pragma once

#include "reduction/symmetry/lane_plan.hpp"
#include "search/symmetry.hpp"

namespace vervet::symmetry {

/// `fallback` is given the states that are not settled. The layout must outlive the result.
std::unique_ptr<Canonicaliser> make_lane_sorter(const Layout& layout, LanePlan plan,
                                                std::unique_ptr<Canonicaliser> fallback);

}  // namespace vervet::symmetry
