// A diagram in the languages of the tools that lay one out. A start is marked by its style, so that every node is a
// state, or an error, and every edge a transition.
#pragma once

#include <ostream>

#include "search/diagram.hpp"

namespace vervet {

void write_dot(std::ostream& out, const Diagram& diagram);
/// For a page's script and style: one edge between two nodes, and ids that start with `prefix`.
void write_dot_for_page(std::ostream& out, const Diagram& diagram, std::string_view prefix);
void write_mermaid(std::ostream& out, const Diagram& diagram);

}  // namespace vervet
