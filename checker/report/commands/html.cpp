// What must be readable without a script is written as HTML here. The rest goes into the page as JSON, which
// the scripts in page/ only ever turn into text nodes.
#include "report/commands/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>
#include <numeric>

#include "report/commands/page_data.hpp"
#include "report/status.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

constexpr std::string_view style =
#include "page.css.inc"
    ;
constexpr std::string_view script =
#include "page.js.inc"
    ;
constexpr std::string_view explorer_start =
#include "explorer_start.html.inc"
    ;
constexpr std::string_view explorer_end =
#include "explorer_end.html.inc"
    ;

std::string escaped(std::string_view text) {
  std::string safe = printable(text);
  boost::replace_all(safe, "&", "&amp;");
  boost::replace_all(safe, "<", "&lt;");
  boost::replace_all(safe, ">", "&gt;");
  boost::replace_all(safe, "\"", "&quot;");
  return safe;
}

std::string badge(std::string_view colour, std::string_view text) {
  return fmt::format(R"(<span class="badge {}">{}</span>)", colour, text);
}

std::vector<const PropertyResult*> worst_first(const CheckResult& result) {
  std::vector<const PropertyResult*> properties;
  properties.reserve(result.properties.size());
  for (const PropertyResult& property : result.properties) properties.push_back(&property);
  std::ranges::stable_sort(properties, std::greater{}, &PropertyResult::outcome);
  return properties;
}

/// The indices of the files.
std::vector<size_t> worst_first(const std::vector<CheckedFile>& files) {
  constexpr std::array<std::string_view, 6> order{"error", "violated", "incomplete", "vacuous", "holds", "skipped"};
  std::vector<size_t> indices(files.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, {}, [&](size_t index) { return std::ranges::find(order, files[index].status()); });
  return indices;
}

/// Why a file does not pass, in a few lines.
std::vector<std::string> reasons_against(const CheckedFile& file) {
  constexpr size_t most_reasons = 3;
  std::vector<std::string> reasons;
  if (!file.skipped.empty()) reasons.push_back(file.skipped);
  for (const Diagnostic& error : file.errors) reasons.push_back(one_line(error));
  for (const PropertyResult* property : worst_first(file.result)) {
    if (property->outcome() != Result::Holds) reasons.push_back(describe_outcome(*property));
  }
  if (reasons.size() > most_reasons + 1) {
    reasons[most_reasons] = fmt::format("and {} more", reasons.size() - most_reasons);
    reasons.resize(most_reasons + 1);
  }
  return reasons;
}

void write_file_list(std::ostream& out, const CheckReport& report) {
  out << "<p>" << badge(report.status(), report.status()) << ' ' << report.tally()
      << "</p>\n<nav><ul class=\"verdicts\">\n";
  for (const size_t index : worst_first(report.files)) {
    const CheckedFile& file = report.files[index];
    out << fmt::format(R"(<li>{}<a class="property" href="#model{}">{}</a><div class="why">)",
                       badge(file.status(), file.status()), index, escaped(file.path));
    for (const std::string& reason : reasons_against(file)) out << "<div>" << escaped(reason) << "</div>";
    out << "</div></li>\n";
  }
  out << "</ul></nav>\n";
}

void write_verdicts(std::ostream& out, const CheckedFile& file) {
  const CheckResult& result = file.result;
  out << fmt::format("<p class=\"quiet\">{}</p>\n", counts_of(result)) << "<ul class=\"verdicts\">\n";
  for (const PropertyResult* listed : worst_first(result)) {
    const PropertyResult& property = *listed;
    const PropertyHeading& heading = property.heading;
    const bool is_plain = property.outcome() == Result::Holds && heading.expected == Result::Holds;
    out << fmt::format(
        "<li>{}<div class=\"property\"><b>{}</b> <span class=\"quiet\">{}</span><div class=\"quiet\">{}</div></div>"
        "<div class=\"why\">{}</div></li>\n",
        badge(status_of(property.outcome(), file.result), status_of(result_of(property.verdict), file.result)),
        escaped(heading.name), heading.name == to_string(heading.kind) ? "" : to_string(heading.kind),
        escaped(heading.description), is_plain ? "" : escaped(describe_outcome(property)));
  }
  out << "</ul>\n";
  if (!result.never_enabled.empty()) out << "<p>Never enabled: " << escaped(join(result.never_enabled)) << "</p>\n";
  if (!result.cuts.empty()) out << "<p>" << escaped(cuts_line({.cuts = result.cuts})) << "</p>\n";
  // Some CI servers show artifacts with scripts switched off.
  for (const PropertyResult& property : result.properties) {
    if (trace_of(property.verdict) == nullptr) continue;
    out << "<noscript><h3>" << escaped(property.heading.name) << "</h3><pre>";
    constexpr size_t most_steps_as_text = 200;
    for (const std::string& line : printable_lines(file.evidence_for(property, most_steps_as_text)))
      out << escaped(line) << '\n';
    out << "</pre></noscript>\n";
  }
}

/// Graphviz's own preamble names its DTD and namespaces, which a page does not need.
void write_picture(std::ostream& out, const Illustration& shown) {
  if (const size_t start = shown.svg.find("<svg"); start != std::string::npos) {
    const std::string_view svg = std::string_view(shown.svg).substr(start);
    out << R"(<div class="picture scroller" tabindex="0" role="img" aria-label="State diagram">)"
        << svg.substr(0, std::min(svg.find(" xmlns"), svg.find('>'))) << svg.substr(svg.find('>')) << "</div>";
  }
  out << "<figcaption class=\"quiet\">" << escaped(shown.caption) << "</figcaption>\n";
}

void write_model(std::ostream& out, const CheckedFile& file, const Illustration& shown, size_t index,
                 const std::atomic<bool>& stop) {
  const bool has_verdict = !file.has_result() || !file.result.properties.empty();
  out << fmt::format("<section class=\"model\" id=\"model{}\">\n<h2>{} {}</h2>\n", index, escaped(file.path),
                     has_verdict ? badge(file.status(), file.status()) : "");
  for (const Diagnostic& error : file.errors) out << "<pre>" << escaped(one_line(error)) << "</pre>\n";
  if (!file.skipped.empty()) out << "<p>Not checked: " << escaped(file.skipped) << "</p>\n";
  if (!file.result.properties.empty()) write_verdicts(out, file);
  if (file.has_result() && !shown.id_prefix.empty()) {
    out << explorer_start;
    write_picture(out, shown);
    out << explorer_end;
    // With no '<' in it, nothing in the data can end its element.
    out << R"(<script type="application/json">)"
        << boost::replace_all_copy(serialize(page_data(file, shown, stop)), "<", "\\u003c") << "</script>\n";
  }
  out << "</section>\n";
}

}  // namespace

void write_html(std::ostream& out, const CheckReport& report, std::span<const Illustration> illustrations,
                Limits limits) {
  limits.on_progress = nullptr;
  const Budget budget(std::move(limits));
  const std::vector<CheckedFile>& files = report.files;
  out << fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{} · vervet</title>
<style>{}</style>
</head>
<body>
<header><h1>vervet</h1><button id="theme" type="button" hidden>Light or dark</button></header>
<main>
)",
                     escaped(files.size() == 1 ? files[0].path : report.tally()), style);
  if (const std::string line = conditions_line(report.conditions); !line.empty())
    out << "<p class=\"conditions\"><code>" << escaped(line) << "</code></p>\n";
  if (files.size() > 1) write_file_list(out, report);
  for (const size_t i : worst_first(files)) write_model(out, files[i], illustrations[i], i, budget.stop_flag());
  out << "</main>\n<script>" << script << "</script>\n</body>\n</html>\n";
}

}  // namespace vervet
