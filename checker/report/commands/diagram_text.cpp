#include "report/commands/diagram_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>
#include <cctype>
#include <map>

#include "support/text.hpp"

namespace vervet {
namespace {

using Lines = std::vector<std::string>;

/// A label is cut to this size, because nobody reads a larger one.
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
    return {std::string(node.fault->is_cut ? "bound" : "error") +
                (node.fault->where.line > 0 ? " at " + to_string(node.fault->where) : ""),
            node.fault->message};
  return list_fields(node.shown);
}

/// What a reader must know to judge the diagram.
Lines caption_of(const Diagram& diagram, const Conditions& conditions) {
  Lines lines;
  if (const std::string line = conditions_line(conditions); !line.empty()) lines.push_back(line);
  if (!conditions.cuts.empty()) lines.push_back(cuts_line(conditions));
  if (diagram.cut_short) lines.push_back("states are missing: " + *diagram.cut_short);
  return lines;
}

/// In a label, a backslash starts an escape and an ampersand an entity. Graphviz reads no string above 16 KiB, but
/// it joins strings with `+`.
std::string dot_string(const Lines& lines) {
  constexpr size_t longest_piece = 2000;
  Lines pieces;
  const std::string whole = join(lines, "\n");
  for (std::string_view rest = whole; !rest.empty(); rest = skip_characters(rest, longest_piece)) {
    std::string& piece = pieces.emplace_back(rest.substr(0, rest.size() - skip_characters(rest, longest_piece).size()));
    boost::replace_all(piece, "\\", "\\\\");
    boost::replace_all(piece, "\"", "\\\"");
    boost::replace_all(piece, "&", "&amp;");
    boost::replace_all(piece, "\n", "\\n");
  }
  return '"' + join(pieces, "\" + \"") + '"';
}

std::string dot_label(const Lines& lines) { return dot_string(fitted(lines)); }

std::string mermaid_label(const Lines& lines) {
  Lines escaped;
  for (const std::string& line : fitted(lines)) escaped.push_back(mermaid_text(line));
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

void write_dot(std::ostream& out, const Diagram& diagram, const Conditions& conditions) {
  write_dot_nodes(out, diagram, {});
  for (const Diagram::Arrow& arrow : diagram.arrows)
    out << fmt::format("  s{} -> s{} [label={}]\n", arrow.from, arrow.to, dot_label({arrow.label}));
  if (const Lines caption = caption_of(diagram, conditions); !caption.empty())
    out << fmt::format("  graph [label={}, fontname=\"Helvetica\", fontsize=10]\n", dot_string(caption));
  out << "}\n";
}

void write_dot_for_page(std::ostream& out, const Diagram& diagram, std::string_view prefix) {
  write_dot_nodes(out, diagram, prefix);
  std::map<std::pair<uint32_t, uint32_t>, Lines> edges;
  for (const Diagram::Arrow& arrow : diagram.arrows) edges[{arrow.from, arrow.to}].push_back(" " + arrow.label + " ");
  out << fmt::format("  graph [id={}, bgcolor=transparent]\n", prefix);
  // For 500 edges, the layout in ranks can take half a minute, and the one with springs takes under a second.
  // That one leaves no room for labels, so the page lists those of the current state beside the diagram.
  constexpr size_t many_edges = 150;
  const bool has_labels = edges.size() <= many_edges;
  if (!has_labels) out << "  graph [layout=neato, overlap=false, sep=\"+14\", outputorder=edgesfirst]\n";
  for (auto& [ends, labels] : edges) {
    constexpr size_t most_labels = 6;
    if (labels.size() > most_labels) {
      labels[most_labels - 1] = fmt::format("and {} more", labels.size() - most_labels + 1);
      labels.resize(most_labels);
    }
    // With every edge declared from the earlier node to the later, the ranks follow the distance from the start.
    const auto [from, to] = ends;
    out << fmt::format("  s{} -> s{} [label={}, id={}e{}_{}{}]\n", std::min(from, to), std::max(from, to),
                       dot_label(has_labels ? labels : Lines{}), prefix, from, to, from > to ? ", dir=back" : "");
  }
  out << "}\n";
}

std::string mermaid_text(std::string_view raw) {
  const std::string line = shorten(printable(raw), longest_line);
  std::string text;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const bool is_in_word = i > 0 && i + 1 < line.size() &&
                            std::isalnum(static_cast<unsigned char>(line[i - 1])) != 0 &&
                            std::isalnum(static_cast<unsigned char>(line[i + 1])) != 0;
    const bool is_special =
        std::string_view("\"#&<>`*\\|$%;:~").find(c) != std::string_view::npos || (c == '_' && !is_in_word);
    text += is_special ? fmt::format("#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return text;
}

std::string mermaid_title(const std::string& title) {
  // The front matter is YAML, which reads a JSON string.
  return fmt::format("---\ntitle: {}\n---\n", boost::json::serialize(boost::json::string(printable(title))));
}

std::string mermaid_chart(const Diagram& diagram, const Conditions& conditions) {
  const Lines caption = caption_of(diagram, conditions);
  std::string chart = caption.empty() ? "" : mermaid_title(join(caption, "; "));
  chart += "flowchart TD\n";
  for (size_t i = 0; i < diagram.nodes.size(); ++i) {
    const Diagram::Node& node = diagram.nodes[i];
    const char* state_style = node.is_initial ? ":::initial" : "";
    chart += fmt::format("  s{}({}){}\n", i, mermaid_label(lines_of(node)), node.fault ? ":::fault" : state_style);
  }
  for (const Diagram::Arrow& arrow : diagram.arrows)
    chart += fmt::format("  s{} -->|{}| s{}\n", arrow.from, mermaid_label({arrow.label}), arrow.to);
  chart += "  classDef initial stroke-width:4px\n";
  if (std::ranges::any_of(diagram.nodes, [](const Diagram::Node& node) { return node.fault.has_value(); }))
    chart += "  classDef fault stroke:red\n";
  return chart;
}

std::optional<std::string> excess_for_mermaid(const Diagram& diagram, std::string_view chart) {
  const auto excess = [](size_t count, std::string_view noun, size_t most) {
    return fmt::format("{}, and Mermaid stops at {}", counted(count, noun), with_commas(most));
  };
  if (diagram.arrows.size() > most_mermaid_edges) return excess(diagram.arrows.size(), "edge", most_mermaid_edges);
  // JavaScript counts a character above U+FFFF as two.
  size_t length = 0;
  for (const char32_t character : characters_of(chart)) length += character > 0xFFFF ? 2 : 1;
  if (length > most_mermaid_characters) return excess(length, "character", most_mermaid_characters);
  return std::nullopt;
}

}  // namespace vervet
