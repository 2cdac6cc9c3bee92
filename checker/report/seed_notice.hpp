// The one thing that the C++ library prints by itself: a crash in the code under test must not lose the seed.
#pragma once

#include "support/source.hpp"

namespace vervet {

/// On standard error, at once.
void print_seed_notice(const Location& test, uint64_t seed);

}  // namespace vervet
