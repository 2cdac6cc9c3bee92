// What must be readable without a script is written as HTML here. The rest goes into the page as JSON, which
// page/page.js only ever turns into text nodes.
#include "report/commands/html.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>

#include "report/text.hpp"
#include "support/text.hpp"
#include "system/json.hpp"

namespace vervet {
namespace {

namespace json = boost::json;

constexpr size_t most_html_steps = 2000;
constexpr std::string_view style =
#include "page.css.inc"
    ;
constexpr std::string_view script =
#include "page.js.inc"
    ;
constexpr std::string_view explorer =
#include "explorer.html.inc"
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

/// Builds the JSON that the page's script reads for one model.
class ModelData {
 public:
  ModelData(const CheckedFile& file, const Illustration& shown, const std::atomic<bool>& stop)
      : file_(file), shown_(shown), stop_(stop) {}

  json::object build() {
    json::array runs;
    for (const PropertyResult& property : file_.result.properties) {
      if (const Trace* trace = trace_of(property.verdict)) runs.emplace_back(run(property, *trace));
    }
    json::object data{{"prefix", shown_.id_prefix}, {"runs", std::move(runs)}};
    if (shown_.machine) data["machine"] = machine(*shown_.machine);
    data["variables"] = texts_to_json(variables_);
    json::array& sources = data["sources"].emplace_array();
    for (const SourceFile* source : shown_.sources)
      sources.emplace_back(json::object{{"path", json_text(source->path())}, {"text", source->text()}});
    return data;
  }

 private:
  json::value place(const Location& where) const {
    const auto source = std::ranges::find(shown_.sources, where.file, &SourceFile::path);
    if (source == shown_.sources.end() || where.line == 0) return nullptr;
    const auto last = shown_.last_lines.find({where.file, where.line});
    return json::array{source - shown_.sources.begin(), where.line,
                       last != shown_.last_lines.end() ? last->second : where.line};
  }

  json::object state(const Value& record, const Word* words) {
    if (variables_.empty() && record.keys != nullptr) variables_ = *record.keys;
    std::vector<std::string> values;
    for (const Value& item : record.items) values.push_back(to_string(item));
    json::object object{{"values", texts_to_json(values)}};
    if (const auto node = shown_.picture ? shown_.picture->node_of(words, stop_) : std::nullopt) object["node"] = *node;
    return object;
  }

  json::object run(const PropertyResult& property, const Trace& trace) {
    json::array steps;
    const ShownTrace folded = show_folded(*file_.system, trace);
    const std::vector<size_t> positions = trace.shown_positions();
    const auto add = [&](size_t position, const ShownStep& step, const std::optional<Value>& before) {
      json::object entry =
          step.state ? state(*step.state, trace.state(positions[position])) : json::object{{"failed", true}};
      entry["position"] = position;
      entry["label"] = json_text(step.label());
      entry["effects"] = json_text(join(describe_effects(step, before)));
      entry["place"] = place(step.fault && step.fault->where.line > 0 ? step.fault->where : step.where);
      steps.emplace_back(std::move(entry));
    };
    for_each_in_excerpt(folded, most_html_steps, add);
    json::object object{{"name", json_text(property.heading.name)},
                        {"outcome", to_string(property.outcome())},
                        {"message", json_text(describe_outcome(property))},
                        {"place", place(property.heading.where)},
                        {"steps", std::move(steps)}};
    if (folded.loop) object["loop"] = *folded.loop;
    return object;
  }

  json::array machine(const Diagram& whole) {
    json::array states;
    for (const Diagram::Node& node : whole.nodes) {
      json::object entry = node.fault ? json::object{{"failed", true}, {"effects", json_text(node.fault->message)}}
                                      : state(node.shown, node.state.data());
      if (node.is_initial) entry["initial"] = true;
      entry["moves"].emplace_array();
      states.emplace_back(std::move(entry));
    }
    for (const Diagram::Arrow& arrow : whole.arrows) {
      const Location& where = file_.system->signature().action_of(arrow.step).where;
      states[arrow.from].at("moves").as_array().emplace_back(
          json::array{json_text(arrow.label), arrow.to, place(where)});
    }
    return states;
  }

  const CheckedFile& file_;
  const Illustration& shown_;
  const std::atomic<bool>& stop_;
  std::vector<std::string> variables_;
};

void write_verdicts(std::ostream& out, const CheckedFile& file) {
  const CheckResult& result = file.result;
  out << fmt::format("<p class=\"quiet\">{}</p>\n", counts_of(result))
      << "<table "
         "class=\"verdicts\"><thead><tr><th>result</th><th>property</th><th>kind</th><th>why</th></tr></thead>\n";
  for (const PropertyResult& property : result.properties) {
    const PropertyHeading& heading = property.heading;
    const bool is_plain = property.outcome() == Result::Holds && heading.expected == Result::Holds;
    out << fmt::format(
        "<tr><td>{}</td><th scope=\"row\">{}<div class=\"quiet\">{}</div></th><td>{}</td><td>{}</td></tr>\n",
        badge(to_string(property.outcome()), to_string(result_of(property.verdict))), escaped(heading.name),
        escaped(heading.description), to_string(heading.kind), is_plain ? "" : escaped(describe_outcome(property)));
  }
  out << "</table>\n";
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
  out << "<figure><figcaption class=\"quiet\">" << escaped(shown.caption) << "</figcaption>\n";
  if (const size_t start = shown.svg.find("<svg"); start != std::string::npos) {
    const std::string_view svg = std::string_view(shown.svg).substr(start);
    out << R"(<div class="picture" tabindex="0" role="img" aria-label="State diagram">)"
        << svg.substr(0, std::min(svg.find(" xmlns"), svg.find('>'))) << svg.substr(svg.find('>')) << "</div>";
  }
  out << "</figure>\n";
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
    out << explorer;
    write_picture(out, shown);
    // With no '<' in it, nothing in the data can end its element.
    out << R"(<script type="application/json">)"
        << boost::replace_all_copy(serialize(ModelData(file, shown, stop).build()), "<", "\\u003c") << "</script>\n";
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
  if (files.size() > 1) {
    out << "<p>" << badge(report.status(), report.status()) << ' ' << report.tally() << "</p>\n<nav><ul>\n";
    for (size_t i = 0; i < files.size(); ++i) {
      out << fmt::format("<li>{} <a href=\"#model{}\">{}</a></li>\n", badge(files[i].status(), files[i].status()), i,
                         escaped(files[i].path));
    }
    out << "</ul></nav>\n";
  }
  for (size_t i = 0; i < files.size(); ++i) write_model(out, files[i], illustrations[i], i, budget.stop_flag());
  out << "</main>\n<script>" << script << "</script>\n</body>\n</html>\n";
}

}  // namespace vervet
