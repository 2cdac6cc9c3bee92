// Runs Graphviz's `dot` as a child process.
#pragma once

#include <string>

#include "support/budget.hpp"

namespace vervet {

/// Returns the SVG. Throws InputError if that fails, Stopped if time runs out, and std::bad_alloc if memory does.
std::string run_graphviz(const std::string& dot, Budget& budget);

}  // namespace vervet
