// The text report of `vervet check`. For a folder or several files, it ends with a table that has a row for each.
#include <fmt/core.h>

#include <algorithm>

#include "report/commands/check_report.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

std::string why_not_passed(const CheckedFile& file) {
  if (!file.has_result()) return file.errors.empty() ? file.skipped : file.errors[0].message;
  const Result result = file.result.result();
  if (result == Result::Incomplete && file.result.cut_short) return *file.result.cut_short;
  std::vector<std::string> names;
  for (const PropertyResult& property : file.result.properties) {
    if (result != Result::Holds && property.outcome() == result) names.push_back(property.heading.name);
  }
  constexpr size_t most_names = 4;
  return names.empty() ? "" : in_words(names, most_names);
}

/// Violations have been shown already, with their traces.
void write_other_failures(std::ostream& out, const CheckedFile& file) {
  for (const PropertyResult& property : file.result.properties) {
    const bool is_cut_short = property.outcome() == Result::Incomplete && file.result.cut_short;
    if (property.outcome() == Result::Holds || is_unexpected_violation(property) || is_cut_short) continue;
    out << printable(to_string(file.place_of(property)) + ": " + describe_outcome(property)) << "\n\n";
  }
}

void write_file_row(std::ostream& out, const CheckedFile& file, size_t path_width, Palette palette) {
  const auto& properties = file.result.properties;
  const auto passed = std::ranges::count(properties, Result::Holds, &PropertyResult::outcome);
  const std::string status = fmt::format("{:10}", file.status());
  const Result colour = file.errors.empty() ? file.result.result() : Result::Violated;
  const std::string path = printable(file.path);
  const std::string reason = printable(why_not_passed(file));
  out << (file.skipped.empty() ? palette.as(colour, status) : palette.dim(status)) << "  " << path
      << std::string(path_width - count_characters(path), ' ')
      << fmt::format("  {:>10}  {:>13}", file.has_result() ? fmt::format("{} of {}", passed, properties.size()) : "",
                     file.has_result() ? with_commas(file.result.states) : "")
      << (reason.empty() ? "" : "  " + reason) << '\n';
}

}  // namespace

void write_violation(std::ostream& out, const CheckReport& report, const CheckedFile& file,
                     const PropertyResult& property, Palette palette) {
  // Among several files, `deadlock` and an imported property must say which file they failed in.
  if (report.is_list && property.heading.where.file != file.path)
    out << palette.dim("in " + printable(file.path)) << '\n';
  write_evidence(out, *file.system, property, palette);
}

void write_summary(std::ostream& out, const CheckReport& report, Palette palette) {
  for (const CheckedFile& file : report.files) {
    if (file.branches && report.is_list) out << palette.dim("in " + printable(file.path)) << '\n';
    if (file.branches) write_text(out, *file.branches);
  }
  if (!report.is_list)
    return write_summary(out, *report.files[0].system, report.files[0].result, report.conditions, palette);
  size_t width = 4;
  double seconds = 0;
  for (const CheckedFile& file : report.files) {
    write_other_failures(out, file);
    width = std::max(width, count_characters(printable(file.path)));
    seconds += file.result.seconds;
  }
  out << palette.dim(fmt::format("{:10}  {:{}}  {:>10}  {:>13}", "result", "file", width, "properties", "states"))
      << '\n';
  for (const CheckedFile& file : report.files) write_file_row(out, file, width, palette);
  out << '\n';
  for (const CheckedFile& file : report.files) {
    if (!file.result.cuts.empty()) out << printable(file.path) << ": " << cuts_line({.cuts = file.result.cuts}) << '\n';
  }
  write_conditions(out, report.conditions);
  out << palette.as(report.result().value_or(Result::Violated), report.status())
      << fmt::format(": {}, {:.2f} s\n", report.tally(), seconds);
}

void write_text(std::ostream& out, const CheckReport& report) {
  for (const CheckedFile& file : report.files) {
    for (const Diagnostic& error : file.errors) write_diagnostic(out, error, "error");
    for (const PropertyResult& property : file.result.properties) {
      if (is_unexpected_violation(property)) write_violation(out, report, file, property, {});
    }
  }
  write_summary(out, report, {});
}

}  // namespace vervet
