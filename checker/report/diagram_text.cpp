#include "report/diagram_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace vervet {
namespace {

using Lines = std::vector<std::string>;

/// Graphviz reads no longer string than 16 KiB, and nobody reads a node of that size.
constexpr size_t longest_line = 200;
constexpr size_t most_lines = 40;

Lines fitted(Lines lines) {
  if (lines.size() > most_lines) {
    lines.resize(most_lines);
    lines.back() = "…";
  }
  for (std::string& line : lines) line = shorten(printable(line), longest_line);
  return lines;
}

Lines lines_of(const Diagram::Node& node) {
  if (node.fault)
    return {std::string(node.fault->at_bound ? "bound" : "error") +
                (node.fault->where.line > 0 ? " at " + to_string(node.fault->where) : ""),
            node.fault->message};
  return list_fields(node.shown);
}

/// In a label, a backslash starts an escape and an ampersand an entity.
std::string dot_label(const Lines& lines) {
  std::string text = "\"";
  size_t piece_start = 0;
  for (const std::string& line : fitted(lines)) {
    if (text.size() > 1) text += "\\n";
    constexpr size_t longest_piece = 8000;
    if (text.size() - piece_start > longest_piece) piece_start = text.append("\" + \"").size();
    for (const char c : line) text += c == '&' ? "&amp;" : c == '"' ? "\\\"" : c == '\\' ? "\\\\" : std::string(1, c);
  }
  return text + '"';
}

/// Inside quotes, Mermaid still reads HTML, Markdown, formulas, icons and its own entities.
std::string mermaid_label(const Lines& lines) {
  Lines escaped;
  for (const std::string& line : fitted(lines)) {
    std::string& text = escaped.emplace_back();
    for (size_t i = 0; i < line.size(); ++i) {
      const char c = line[i];
      const bool is_in_word = i > 0 && i + 1 < line.size() &&
                              std::isalnum(static_cast<unsigned char>(line[i - 1])) != 0 &&
                              std::isalnum(static_cast<unsigned char>(line[i + 1])) != 0;
      const bool is_special =
          std::string_view("\"#&<>`*\\|$%;:~").find(c) != std::string_view::npos || (c == '_' && !is_in_word);
      text += is_special ? fmt::format("#{};", static_cast<int>(c)) : std::string(1, c);
    }
  }
  return fmt::format("\"{}\"", escaped.empty() ? " " : join(escaped, "<br>"));
}

void write_dot_nodes(std::ostream& out, const Diagram& diagram, std::string_view id_prefix) {
  out << "digraph machine {\n"
         "  node [shape=box, style=rounded, fontname=\"Helvetica\", fontsize=11, margin=\"0.15,0.08\"]\n"
         "  edge [fontname=\"Helvetica\", fontsize=10, arrowsize=0.7]\n";
  for (size_t i = 0; i < diagram.nodes.size(); ++i) {
    const Diagram::Node& node = diagram.nodes[i];
    out << fmt::format("  s{} [label={}{}{}{}]\n", i, dot_label(lines_of(node)),
                       node.is_initial ? ", peripheries=2" : "",
                       node.fault ? ", color=red, fontcolor=red, class=fault" : "",
                       id_prefix.empty() ? "" : fmt::format(", id={}n{}", id_prefix, i));
  }
}

}  // namespace

void write_dot(std::ostream& out, const Diagram& diagram) {
  write_dot_nodes(out, diagram, {});
  for (const Diagram::Arrow& arrow : diagram.arrows)
    out << fmt::format("  s{} -> s{} [label={}]\n", arrow.from, arrow.to, dot_label({arrow.label}));
  out << "}\n";
}

void write_dot_for_page(std::ostream& out, const Diagram& diagram, std::string_view prefix) {
  write_dot_nodes(out, diagram, prefix);
  std::map<std::pair<uint32_t, uint32_t>, Lines> edges;
  for (const Diagram::Arrow& arrow : diagram.arrows) edges[{arrow.from, arrow.to}].push_back(" " + arrow.label + " ");
  out << fmt::format("  graph [id={}, bgcolor=transparent]\n", prefix);
  // Laying out in ranks can take half a minute for 500 edges, and springs a fraction of a second.
  constexpr size_t many_edges = 150;
  if (edges.size() > many_edges) out << "  graph [layout=neato, overlap=false, sep=\"+30\", outputorder=edgesfirst]\n";
  for (auto& [ends, labels] : edges) {
    constexpr size_t most_labels = 6;
    if (labels.size() > most_labels) {
      labels[most_labels - 1] = fmt::format("and {} more", labels.size() - most_labels + 1);
      labels.resize(most_labels);
    }
    // With every edge declared from the earlier node to the later, the ranks follow the distance from the start.
    const auto [from, to] = ends;
    out << fmt::format("  s{} -> s{} [label={}, id={}e{}_{}{}]\n", std::min(from, to), std::max(from, to),
                       dot_label(labels), prefix, from, to, from > to ? ", dir=back" : "");
  }
  out << "}\n";
}

void write_mermaid(std::ostream& out, const Diagram& diagram) {
  out << "flowchart TD\n";
  for (size_t i = 0; i < diagram.nodes.size(); ++i) {
    const Diagram::Node& node = diagram.nodes[i];
    out << fmt::format("  s{}({}){}\n", i, mermaid_label(lines_of(node)),
                       node.fault        ? ":::fault"
                       : node.is_initial ? ":::initial"
                                         : "");
  }
  for (const Diagram::Arrow& arrow : diagram.arrows)
    out << fmt::format("  s{} -->|{}| s{}\n", arrow.from, mermaid_label({arrow.label}), arrow.to);
  out << "  classDef initial stroke-width:4px\n";
  if (std::ranges::any_of(diagram.nodes, [](const Diagram::Node& node) { return node.fault.has_value(); }))
    out << "  classDef fault stroke:red\n";
}

}  // namespace vervet
