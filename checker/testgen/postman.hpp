// From a balanced flow to walks: join its pieces, then follow an Euler tour.
#pragma once

#include "testgen/balance.hpp"

namespace vervet::testgen {

/// A tour that meets the demand, which has no groups, but may ignore the length limit. `flow` is the demand's balance.
/// Where that is in one piece, the tour costs the same, and so is optimal.
Tour postman_tour(const Course& course, const Demand& demand, Balance flow, Budget& budget);

}  // namespace vervet::testgen
