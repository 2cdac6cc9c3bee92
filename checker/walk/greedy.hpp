// Tours that always head for the nearest open goal. Goals that many edges meet suit this better than a flow does.
#pragma once

#include "walk/course.hpp"

namespace vervet::walk {

/// The best of many such tours, each of which goes on from a part of the best so far. It stops at `good_enough`, or
/// after an amount of work in proportion to the course. Every open goal must have a usable edge.
Tour greedy_tour(const Course& course, const OpenGoals& open, uint64_t good_enough, Budget& budget);

}  // namespace vervet::walk
