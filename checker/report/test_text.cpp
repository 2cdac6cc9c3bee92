#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "report/test_report.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

constexpr size_t widest_column = 44;
constexpr size_t most_rows = 20;
constexpr size_t most_log_lines = 40;
constexpr size_t most_missed = 20;

std::string padded(const std::string& text, size_t width) {
  return text + std::string(width - std::min(width, count_characters(text)), ' ');
}

void write_log(std::ostream& out, const std::string& log, Palette palette) {
  const std::vector<std::string> lines = printable_lines(log);
  if (lines.empty()) return;
  const size_t first = lines.size() - std::min(lines.size(), most_log_lines);
  out << "\n  " << palette.dim(first > 0 ? "the end of its standard error:" : "its standard error:") << '\n';
  for (size_t i = first; i < lines.size(); ++i) out << "    " << lines[i] << '\n';
}

void write_side_by_side(std::ostream& out, std::span<const Mismatch::Row> rows, Palette palette) {
  std::vector<Mismatch::Row> shown;
  for (const Mismatch::Row& row : rows) {
    if (row.differs || rows.size() <= most_rows)
      shown.push_back({printable(row.name), printable(row.expected), printable(row.actual), row.differs});
  }
  size_t name_width = 0;
  size_t width = std::string_view("expected").size();
  for (const Mismatch::Row& row : shown) {
    name_width = std::max(name_width, count_characters(row.name));
    width = std::clamp(count_characters(row.expected), width, widest_column);
  }
  out << palette.dim(fmt::format("    {}  {}  actual", padded("", name_width), padded("expected", width))) << '\n';
  for (const Mismatch::Row& row : shown) {
    std::string label = (row.differs ? "  ≠ " : "    ") + padded(row.name, name_width);
    // A long value goes on in its own column.
    for (std::string_view left = row.expected, right = row.actual; !left.empty() || !right.empty();) {
      const auto take = [](std::string_view& text) {
        const std::string_view whole = std::exchange(text, skip_characters(text, widest_column));
        return std::string(whole.substr(0, whole.size() - text.size()));
      };
      const std::string expected = padded(take(left), width);
      const std::string line = fmt::format("{}  {}  {}", label, expected, take(right));
      out << (row.differs ? palette.as(Result::Violated, line) : line) << '\n';
      label = padded("", name_width + 4);
    }
  }
}

void write_failure(std::ostream& out, const TestResult& result, const FailingRun& failure, const TestContext& context,
                   Palette palette) {
  out << palette.as(Result::Violated, "violated") << "  " << palette.bold(printable(headline(result))) << '\n';
  write_trace(out, shown_with(context, failure), palette);
  if (!failure.mismatch.rows.empty()) write_side_by_side(out << '\n', failure.mismatch.rows, palette);
  write_log(out, failure.log, palette);
  out << '\n';
  if (failure.original_length > failure.trace.length)
    out << "shrunk from " << counted(failure.original_length, "step") << '\n';
  for (const std::string& note : failure.notes) out << printable(note) << '\n';
}

void write_coverage(std::ostream& out, const TestResult& result) {
  if (result.is_empty_shard) out << "no step falls to this shard: the others take them all\n";
  if (const auto& cover = result.cover) {
    for (size_t i = 0; i < std::min(cover->missed.size(), most_missed); ++i)
      out << "not covered: " << printable(cover->missed[i].goal + ": " + cover->missed[i].reason) << '\n';
    if (cover->missed.size() > most_missed)
      out << "not covered: " << with_commas(cover->goals - cover->covered - most_missed) << " more\n";
    out << fmt::format("covered: {} of {} {}\n", with_commas(cover->covered), with_commas(cover->goals),
                       cover->kind == testgen::Cover::Pairwise ? "pairs of values" : to_string(cover->kind));
  } else if (result.states > 0) {
    out << fmt::format("visited: {}{} and {}\n", result.counts_are_partial ? "at least " : "",
                       counted(result.states, "state"), counted(result.transitions, "transition"));
  }
  if (const auto& identified = result.identification; identified && result.cover) {
    out << fmt::format("confirmed: {} of {}, with {} to identify hidden states\n", with_commas(identified->confirmed),
                       counted(result.cover->goals, "transition"), counted(identified->steps, "step"));
  }
  if (result.cover && result.forbidden_steps > 0)
    out << "tried: " << counted(result.forbidden_steps, "forbidden action") << '\n';
  if (result.unexplained_replies > 0) {
    out << "not checked: " << counted(result.unexplained_replies, "reply", "replies")
        << " that only a program beyond an assumption could give\n";
  }
  if (result.skipped_refusals && !result.failure)
    out << "forbidden actions were not tried, as the program does not support refusals\n";
  constexpr size_t most_names = 40;
  if (!result.never_ran.empty()) out << "never ran: " << printable(in_words(result.never_ran, most_names)) << '\n';
  if (!result.never_compared.empty())
    out << "never compared: " << printable(in_words(result.never_compared, most_names)) << '\n';
  if (result.identification && !result.identification->unrevealed.empty())
    out << "nothing can reveal: " << printable(in_words(result.identification->unrevealed, most_names)) << '\n';
}

}  // namespace

std::string headline(const TestResult& result) {
  if (!result.failure) return result.incomplete.value_or(result.vacuous.value_or(""));
  return (result.failure->flaky ? "flaky, as it did not repeat: " : "") + result.failure->mismatch.message;
}

ShownTrace shown_with(const TestContext& context, const FailingRun& failure) {
  ShownTrace trace = context.concrete != nullptr ? context.concrete->rewritten(failure.trace) : failure.trace;
  if (context.elapse == no_step || failure.run.size() != trace.length + 1) return trace;
  std::vector<StepId> steps;
  for (const Request& request : failure.run) steps.push_back(request.has_step() ? request.step : no_step);
  return fold_waiting(std::move(trace), shown_positions(steps, context.elapse));
}

void write_text(std::ostream& out, const TestResult& result, const TestContext& context, Palette palette) {
  if (result.failure) write_failure(out, result, *result.failure, context, palette);
  write_coverage(out, result);
  const bool failed = result.result() == Result::Violated;
  if (!failed && result.result() != Result::Holds)
    out << (result.incomplete ? "not finished: " : "nothing was tested: ") << printable(headline(result)) << '\n';
  write_conditions(out, context.conditions);
  out << palette.as(result.result(), to_string(result.result()))
      << fmt::format(": {} in {}, seed {}, {:.2f} s\n", counted(result.steps, "step"), counted(result.runs, "run"),
                     context.seed, result.seconds);
  if (failed && !context.repeat.empty()) out << "repeat with:\n  " << context.repeat << '\n';
}

void print_seed_notice(const Location& test, uint64_t seed) {
  std::fputs(fmt::format("{}: VERVET_SEED={}\n", to_string(test), seed).c_str(), stderr);
}

}  // namespace vervet
