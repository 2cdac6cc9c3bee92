// Cuts a tour into the cheapest walks that meet its goals in the same order and keep to the length limit
// (route first, cluster second: Beasley, 1983).
#pragma once

#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

/// The positions in the tour at which open goals are met for the first time or, `from_the_end`, for the last.
std::vector<size_t> first_hits(const CoverageGraph& graph, const Tour& tour, OpenGoals open, bool from_the_end = false);

/// The cheapest walks that take the edges at `stops` in turn. From each they follow the tour, or restart.
Tour split_tour(const CoverageGraph& graph, const Tour& tour, std::span<const size_t> stops, Budget& budget);

/// Takes short cuts between the stops, where a brief search finds any.
Tour take_shortcuts(const CoverageGraph& graph, const Tour& tour, std::span<const size_t> stops, Budget& budget);

/// Splits and trims until that gains no more, or the cost is `good_enough`. The result meets the same open goals.
Tour split_and_trim(const CoverageGraph& graph, const Tour& tour, const OpenGoals& open, uint64_t good_enough,
                    Budget& budget);

}  // namespace vervet::testgen
