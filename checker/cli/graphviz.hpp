// Graphviz's `dot`, run as a program.
#pragma once

#include <string>

#include "support/budget.hpp"

namespace vervet::cli {

/// From DOT to SVG. Throws InputError if that fails, and Stopped if the budget runs out.
std::string run_graphviz(const std::string& dot, const Budget& budget);

}  // namespace vervet::cli
