// The most valuable walks within a number of steps. A suite is worth more if it takes more actions, and then if it
// meets more goals. That is an orienteering problem, so this takes the best of a few greedy answers.
#pragma once

#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

/// `whole` is a tour that meets all the open goals, in more than `most_steps`.
Tour tour_within(const CoverageGraph& graph, const ModelSignature& signature, const OpenGoals& open, const Tour& whole,
                 uint64_t most_steps, Budget& budget);

}  // namespace vervet::testgen
