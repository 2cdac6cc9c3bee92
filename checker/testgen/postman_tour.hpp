// From a balanced flow to walks: join its components, then follow an Euler tour.
#pragma once

#include "testgen/postman_flow.hpp"

namespace vervet::testgen {

/// A tour that meets the demand, which has no groups, but may ignore the length limit. `flow` is the demand's flow.
/// Where that is connected, the tour costs the same, and so is optimal.
Tour postman_tour(const CoverageGraph& graph, const Demand& demand, PostmanFlow flow, Budget& budget);

}  // namespace vervet::testgen
