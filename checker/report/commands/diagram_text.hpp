// Writes a diagram for Graphviz or Mermaid. A start is marked by its style, so that every node is a
// state, or an error, and every edge a transition.
#pragma once

#include <ostream>

#include "report/conditions.hpp"
#include "search/diagram.hpp"

namespace vervet {

void write_dot(std::ostream& out, const Diagram& diagram, const Conditions& conditions);
/// For an HTML page. Parallel edges are merged, and every part has an id that starts with `prefix`, for the page's
/// script.
void write_dot_for_page(std::ostream& out, const Diagram& diagram, std::string_view prefix);

/// These are Mermaid's defaults for maxEdges and maxTextSize, which a chart cannot raise for itself.
inline constexpr size_t most_mermaid_edges = 500;
inline constexpr size_t most_mermaid_characters = 50'000;

/// One line of a label. Even inside quotes, Mermaid would read HTML, Markdown, formulas, icons and its own entities.
std::string mermaid_text(std::string_view raw);
/// The lines that go before a chart.
std::string mermaid_title(const std::string& title);
std::string mermaid_chart(const Diagram& diagram, const Conditions& conditions);
/// Says which of Mermaid's limits the chart exceeds, if any. Mermaid would show an error in its place.
std::optional<std::string> excess_for_mermaid(const Diagram& diagram, std::string_view chart);

}  // namespace vervet
