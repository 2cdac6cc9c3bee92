// Runs Graphviz's `dot` as a child process.
#pragma once

#include <string>

#include "support/budget.hpp"

namespace vervet {

/// Returns the SVG. Throws InputError if that fails, and Stopped if the budget runs out.
std::string run_graphviz(const std::string& dot, const Budget& budget);

}  // namespace vervet
