// GitHub-flavoured Markdown, for a job summary or a comment on a pull request.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "report/commands/check_report.hpp"
#include "report/commands/sequence_mermaid.hpp"
#include "report/status.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

/// Code hosts limit the size of a summary.
constexpr size_t most_markdown_steps = 100;

/// Escapes text so that it is shown as it is, on one line, even in a table.
std::string plain(std::string_view raw) {
  const std::string text = printable(raw);
  const auto is_letter = [&](size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    // An underscore inside a word means nothing, and names read better without a backslash.
    const bool is_markup = c == '_' ? !is_letter(i - 1) || !is_letter(i + 1)
                                    : std::string_view("\\`*[]|~$#@").find(c) != std::string_view::npos;
    if (is_markup) escaped += '\\';
    escaped += c;
  }
  boost::replace_all(escaped, "&", "&amp;");
  boost::replace_all(escaped, "<", "&lt;");
  boost::replace_all(escaped, ">", "&gt;");
  return escaped;
}

std::string fenced(const std::string& lines, std::string_view language = "text") {
  std::string fence = "```";
  while (lines.find(fence) != std::string::npos) fence += fence;
  return fmt::format("{0}{2}\n{1}{0}\n\n", fence, lines, language);
}

std::string_view mark_for(std::string_view status) {
  if (status == "skipped" || status == "unrefuted") return "➖";
  if (status == "holds") return "✅";
  return status == "violated" || status == "error" ? "❌" : "⚠️";
}

void write_overview(std::ostream& out, std::span<const CheckedFile> files) {
  if (files.size() == 1 && files[0].result.simulation) {
    out << fmt::format("{}: {}. Random runs are no proof.\n\n", plain(files[0].path), counts_of(files[0].result));
    return;
  }
  out << "| result | file | states | transitions | seconds |\n|---|---|--:|--:|--:|\n";
  for (const CheckedFile& file : files) {
    const CheckResult& result = file.result;
    out << fmt::format("| {} {} | {} |", mark_for(file.status()), file.status(), plain(file.path))
        << (file.has_result() ? fmt::format(" {} | {} | {:.2f} |\n", with_commas(result.states),
                                            with_commas(result.transitions), result.seconds)
                              : " | | |\n");
  }
  out << '\n';
}

void write_problems(std::ostream& out, const CheckedFile& file) {
  if (!file.errors.empty()) {
    std::string lines;
    for (const Diagnostic& error : file.errors) lines += printable(one_line(error)) + '\n';
    out << fmt::format("### ❌ {} is not a valid model\n\n{}", plain(file.path), fenced(lines));
  }
  if (!file.skipped.empty())
    out << fmt::format("### ➖ {} was not checked\n\nWhy: {}\n\n", plain(file.path), plain(file.skipped));
  if (file.result.cut_short)
    out << fmt::format("### ⚠️ {} was not finished\n\nWhy: {}\n\n", plain(file.path), plain(*file.result.cut_short));
  for (const PropertyResult& property : file.result.properties) {
    if (property.outcome() == Result::Holds ||
        (property.outcome() == Result::Incomplete && (file.result.cut_short || file.result.simulation)))
      continue;
    out << fmt::format("### {} {} in {}\n\nAt {}: {}\n\n", mark_for(to_string(property.outcome())),
                       plain(property.heading.name), plain(file.path), plain(to_string(file.place_of(property))),
                       plain(describe_outcome(property)));
    if (!property.heading.description.empty()) out << "Described as: " << plain(property.heading.description) << "\n\n";
    if (const std::string evidence = file.evidence_for(property, most_markdown_steps); !evidence.empty())
      out << fenced(evidence);
    // A longer run would be unreadable, and use up the size that code hosts allow.
    if (const Trace* trace = trace_of(property.verdict); trace != nullptr && trace->length() <= most_markdown_steps) {
      const MermaidSequence sequence = mermaid_sequence(*file.system, *trace, property.heading.name);
      if (sequence.is_informative) out << fenced(sequence.chart, "mermaid");
    }
  }
}

void write_properties(std::ostream& out, const CheckedFile& file) {
  out << fmt::format("### Properties of {}\n\n| result | property | kind | where |\n|---|---|---|---|\n",
                     plain(file.path));
  for (const PropertyResult& property : file.result.properties) {
    const PropertyHeading& heading = property.heading;
    out << fmt::format(
        "| {} {}{} | {} | {} | {} |\n", mark_for(status_of(property.outcome(), file.result)),
        status_of(result_of(property.verdict), file.result),
        heading.expected != Result::Holds ? fmt::format(" (expected: {})", to_string(heading.expected)) : "",
        plain(heading.name), to_string(heading.kind), plain(to_string(heading.where)));
  }
  if (!file.result.never_enabled.empty()) out << "\nNever enabled: " << plain(join(file.result.never_enabled)) << '\n';
  if (!file.result.cuts.empty()) out << '\n' << plain(cuts_line({.cuts = file.result.cuts})) << '\n';
  out << '\n';
}

}  // namespace

void write_markdown(std::ostream& out, const CheckReport& report) {
  const std::vector<CheckedFile>& files = report.files;
  const std::string_view status = report.status();
  out << fmt::format("## {} vervet: {}\n\n{}\n\n", mark_for(status), status, report.tally());
  if (const std::string line = conditions_line(report.conditions); !line.empty()) out << fenced(line + '\n');
  write_overview(out, files);
  for (const CheckedFile& file : files) write_problems(out, file);
  for (const CheckedFile& file : files) {
    if (file.has_result()) write_properties(out, file);
  }
}

}  // namespace vervet
