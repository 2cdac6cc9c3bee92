// One walk for another tool's test harness: as `graphwalker offline` prints it, and as AltWalker's steps file.
#pragma once

#include <ostream>
#include <span>

#include "system/coverage_goal.hpp"

namespace vervet {

void write_graphwalker(std::ostream& out, std::span<const VisitedElement> elements);
void write_altwalker(std::ostream& out, std::span<const VisitedElement> elements);

}  // namespace vervet
