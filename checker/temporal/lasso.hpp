// Builds the loop of an endless counterexample. It takes a shortest path to the nearest thing that acceptance or
// fairness still asks for, until nothing is left, and then a shortest path back.
#pragma once

#include "temporal/fair_sccs.hpp"

namespace vervet::temporal {

/// A fair, accepted cycle from `entry`, which lies in one of the SCCs.
std::vector<ProductEdge> fair_cycle(const Product& product, const FairSccs& sccs, ProductState entry);

}  // namespace vervet::temporal
