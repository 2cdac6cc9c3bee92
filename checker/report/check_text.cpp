// The check of one model as text.
#include <fmt/core.h>

#include <algorithm>

#include "report/status.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

std::string remark_on(const PropertyResult& property, const CheckResult& whole) {
  const Result result = result_of(property.verdict);
  const Trace* trace = trace_of(property.verdict);
  const Result expected = property.heading.expected;
  if (expected != Result::Holds && result != Result::Incomplete) {
    return result == expected ? "as expected" : fmt::format("but it is expected to be {}", to_string(expected));
  }
  if (trace != nullptr)
    return trace->loop()
               ? ""
               : fmt::format("{} {}", result == Result::Holds ? "in" : "after", counted(trace->shown_length(), "step"));
  const std::string note = join(notes_of(property.verdict), "; ");
  return result == Result::Violated || note == whole.cut_short ? "" : note;
}

void write_table(std::ostream& out, const CheckResult& result, Palette palette) {
  size_t name_width = 0;
  size_t result_width = to_string(Result::Violated).size();
  for (const PropertyResult& property : result.properties) {
    name_width = std::max(name_width, count_characters(property.heading.name));
    result_width = std::max(result_width, status_of(result_of(property.verdict), result).size());
  }
  for (const PropertyResult& property : result.properties) {
    const std::string remark = remark_on(property, result);
    out << palette.as(property.outcome(),
                      fmt::format("{:{}}", status_of(result_of(property.verdict), result), result_width))
        << "  " << printable(property.heading.name);
    if (!remark.empty())
      out << std::string(name_width + 2 - count_characters(property.heading.name), ' ')
          << palette.dim(printable(remark));
    out << '\n';
  }
}

std::string reductions_of(const CheckResult& result) {
  return std::string(result.symmetry ? " up to symmetry" : "") + (result.reduction ? " after reduction" : "");
}

}  // namespace

std::string counts_of(const CheckResult& result) {
  if (const auto& simulation = result.simulation) {
    return fmt::format("{} in {} of up to {}, seed {}", counted(simulation->steps, "step"),
                       counted(simulation->runs, "random run"), counted(result.depth, "step"), simulation->seed);
  }
  return fmt::format("{}{}, {}, depth {}", counted(result.states, "state"), reductions_of(result),
                     counted(result.transitions, "transition"), with_commas(result.depth));
}

bool is_unexpected_violation(const PropertyResult& property) {
  return result_of(property.verdict) == Result::Violated && property.heading.expected != Result::Violated;
}

void write_evidence(std::ostream& out, const System& system, const PropertyResult& property, Palette palette) {
  const PropertyHeading& heading = property.heading;
  const Result result = result_of(property.verdict);
  out << palette.as(property.outcome(), result == Result::Holds ? "reached" : to_string(result)) << "  "
      << palette.bold(printable(heading.name));
  if (!heading.where.file.empty()) out << "  " << palette.dim(printable(to_string(heading.where)));
  out << '\n';
  if (!heading.description.empty()) out << "  " << palette.dim(printable(heading.description)) << '\n';
  if (const Trace* trace = trace_of(property.verdict)) write_trace(out, show_folded(system, *trace), palette);
  write_notes(out, notes_of(property.verdict));
  out << '\n';
}

void write_summary(std::ostream& out, const System& system, const CheckResult& result, const Conditions& conditions,
                   Palette palette) {
  for (const PropertyResult& property : result.properties) {
    // Beside a failure, the runs that went as planned would only be in the way.
    const bool is_shown = result.result() != Result::Violated || property.outcome() == Result::Violated;
    if (is_shown && trace_of(property.verdict) != nullptr && !is_unexpected_violation(property))
      write_evidence(out, system, property, palette);
  }
  write_table(out, result, palette);
  out << '\n';
  if (!result.never_enabled.empty()) out << "never enabled: " << printable(join(result.never_enabled)) << '\n';
  std::vector<std::string> forgotten;
  for (const auto& [variable, is_always] : result.forgotten)
    forgotten.push_back(variable + (is_always ? "" : " (where dead)"));
  if (!forgotten.empty()) out << "forgotten in the search: " << printable(join(forgotten)) << '\n';
  if (result.cut_short) out << "not finished: " << *result.cut_short << '\n';
  std::vector<std::string> widest;
  for (const Cardinality& variable : result.widest_variables) {
    widest.push_back(
        fmt::format("{} ({}{})", variable.variable, with_commas(variable.values), variable.sampled ? " or more" : ""));
  }
  if (!widest.empty()) out << "the variables that took the most values: " << printable(join(widest)) << '\n';
  if (result.suggests_simulation && result.result() == Result::Incomplete)
    out << "'vervet simulate' looks for violations in a model of any size\n";
  if (!result.cuts.empty()) out << cuts_line({.cuts = result.cuts}) << '\n';
  write_conditions(out, conditions);
  if (result.simulation && result.result() == Result::Violated)
    out << "repeat with:\n  " << printable(result.simulation->repeat) << '\n';
  out << palette.as(result.result(),
                    result.is_clean_simulation() ? "no violation found, which is no proof" : to_string(result.result()))
      << fmt::format(": {}, {:.2f} s\n", counts_of(result), result.seconds);
}

void write_text(std::ostream& out, const System& system, const CheckResult& result, const Conditions& conditions,
                Palette palette) {
  for (const PropertyResult& property : result.properties) {
    if (is_unexpected_violation(property)) write_evidence(out, system, property, palette);
  }
  write_summary(out, system, result, conditions, palette);
}

}  // namespace vervet
