#include "report/commands/mutation_report.hpp"

#include <fmt/core.h>

#include <cmath>

#include "report/json.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

/// The score is rounded down, so that 100 means that every mutant was killed.
double rounded_down(double score) { return std::floor(score * 10) / 10; }

/// One line for each property or action that makes the check of the model itself vacuous.
std::vector<std::string> vacuous_parts(const MutationResult& result) {
  std::vector<std::string> lines;
  for (const PropertyResult& property : result.baseline.properties) {
    if (property.outcome() == Result::Vacuous)
      lines.push_back(property.heading.name + ": " + join(notes_of(property.verdict)));
  }
  return lines;
}

void list_mutants(std::ostream& out, const MutationResult& result, MutantStatus status, const std::string& title,
                  Palette palette) {
  if (result.count(status) == 0) return;
  out << title << '\n';
  for (const Mutant& mutant : result.mutants) {
    if (mutant.status != status) continue;
    out << "  " << palette.bold(printable(to_string(mutant.mutation.span.location()))) << "  "
        << printable(mutant.mutation.change)
        << palette.dim(mutant.reason.empty() ? "" : printable("  (" + mutant.reason + ")")) << '\n';
  }
  out << '\n';
}

std::string score_sentence(const MutationReport& report) {
  const std::optional<double> score = report.result.score();
  if (!score) return "no mutant behaves differently, so there is no score";
  return fmt::format("the score is {}{}%{}", report.result.count(MutantStatus::Undecided) > 0 ? "at least " : "",
                     rounded_down(*score),
                     report.least_score ? fmt::format("; the least allowed is {}%", *report.least_score) : "");
}

void write_mutants(JsonWriter& writer, const MutationResult& result, MutantStatus status) {
  writer.begin_array();
  for (const Mutant& mutant : result.mutants) {
    if (mutant.status != status) continue;
    const Mutation& mutation = mutant.mutation;
    const Location where = mutation.span.location();
    writer.begin_object({{"file", json_text(where.file)},
                         {"line", where.line},
                         {"column", where.column},
                         {"change", json_text(mutation.change)},
                         {"original", json_text(mutation.span.text())},
                         {"replacement", json_text(mutation.text)}});
    if (!mutant.reason.empty())
      writer.key(status == MutantStatus::Killed ? "by" : "reason").value(json_text(mutant.reason));
    writer.end();
  }
  writer.end();
}

}  // namespace

void write_text(std::ostream& out, const MutationReport& report, Palette palette) {
  const MutationResult& result = report.result;
  if (result.was_refused()) {
    write_text(out, *result.original, result.baseline, report.conditions, palette);
    out << "nothing was mutated: the model must pass its check first\n";
    return;
  }
  list_mutants(out, result, MutantStatus::Equivalent, palette.dim("equivalent: these behave exactly like the model"),
               palette);
  list_mutants(out, result, MutantStatus::Undecided, palette.as(Result::Incomplete, "undecided"), palette);
  list_mutants(out, result, MutantStatus::Survived,
               palette.as(Result::Violated, "survived") + ": no property catches these", palette);
  if (!result.caught_nothing.empty()) out << "caught nothing: " << printable(join(result.caught_nothing)) << '\n';
  for (const std::string& line : vacuous_parts(result)) out << "vacuous: " << printable(line) << '\n';
  write_conditions(out, {.cuts = result.baseline.cuts});
  write_conditions(out, report.conditions);
  out << fmt::format("{}: {} killed, {} survived, {} equivalent, {} undecided, {:.2f} s\n",
                     counted(result.mutants.size(), "mutant"), with_commas(result.count(MutantStatus::Killed)),
                     with_commas(result.count(MutantStatus::Survived)),
                     with_commas(result.count(MutantStatus::Equivalent)),
                     with_commas(result.count(MutantStatus::Undecided)), result.seconds);
  const Result verdict = report.verdict();
  if (report.least_score || verdict != Result::Holds) out << palette.as(verdict, to_string(verdict)) << ": ";
  out << score_sentence(report) << '\n';
}

void write_json(JsonWriter& writer, const MutationReport& report) {
  const MutationResult& result = report.result;
  writer.begin_object({{"result", to_string(report.verdict())},
                       {"conditions", conditions_to_json(report.conditions)},
                       {"mutants", result.mutants.size()},
                       {"killed", result.count(MutantStatus::Killed)},
                       {"equivalent", result.count(MutantStatus::Equivalent)},
                       {"undecided", result.count(MutantStatus::Undecided)},
                       {"caught_nothing", texts_to_json(result.caught_nothing)},
                       {"vacuous", texts_to_json(vacuous_parts(result))}});
  write_assumptions(writer, {.cuts = result.baseline.cuts});
  if (const std::optional<double> score = result.score()) {
    writer.key("score").decimal(rounded_down(*score));
  } else {
    writer.key("score").value(nullptr);
  }
  writer.key("seconds").decimal(result.seconds);
  write_mutants(writer.key("survivors"), result, MutantStatus::Survived);
  write_mutants(writer.key("undecided_mutants"), result, MutantStatus::Undecided);
  write_mutants(writer.key("equivalent_mutants"), result, MutantStatus::Equivalent);
  write_mutants(writer.key("killed_mutants"), result, MutantStatus::Killed);
  if (result.was_refused()) write_json(writer.key("check"), result.original.get(), result.baseline, report.conditions);
  writer.end();
}

}  // namespace vervet
