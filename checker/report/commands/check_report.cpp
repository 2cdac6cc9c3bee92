#include "report/commands/check_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "report/status.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {

std::string_view CheckedFile::status() const {
  if (!errors.empty()) return "error";
  return skipped.empty() ? status_of(result) : "skipped";
}

Location CheckedFile::place_of(const PropertyResult& property) const {
  if (property.heading.where.line > 0) return property.heading.where;
  const Trace* trace = trace_of(property.verdict);
  if (trace == nullptr) return {path};
  if (trace->fault() && trace->fault()->where.line > 0) return trace->fault()->where;
  const Location& last = system->signature().action_of(trace->step(trace->length())).where;
  return last.line > 0 ? last : Location{path};
}

std::string CheckedFile::evidence_for(const PropertyResult& property, size_t most_steps) const {
  const Trace* trace = trace_of(property.verdict);
  if (trace == nullptr) return {};
  std::ostringstream text;
  write_trace(text, show_folded(*system, *trace), {}, most_steps);
  write_notes(text, notes_of(property.verdict));
  return text.str();
}

std::optional<Result> CheckReport::result() const {
  Result worst = Result::Holds;
  for (const CheckedFile& file : files) {
    if (!file.errors.empty()) return std::nullopt;
    if (file.has_result()) worst = std::max(worst, file.result.result());
  }
  return worst;
}

std::string_view CheckReport::status() const {
  const std::optional<Result> worst = result();
  if (worst && !is_list) return files[0].status();
  return worst ? to_string(*worst) : "error";
}

int CheckReport::exit_code() const {
  constexpr int bad_input = 2;
  if (!is_list && files[0].result.is_clean_simulation()) return 0;
  const std::optional<Result> worst = result();
  return worst ? vervet::exit_code(*worst) : bad_input;
}

std::string CheckReport::tally() const {
  size_t properties = 0;
  size_t invalid = 0;
  size_t skipped = 0;
  std::map<Result, size_t, std::greater<>> outcomes;
  for (const CheckedFile& file : files) {
    if (!file.errors.empty()) ++invalid;
    if (!file.skipped.empty()) ++skipped;
    properties += file.result.properties.size();
    for (const PropertyResult& property : file.result.properties) ++outcomes[property.outcome()];
  }
  std::vector<std::string> unchecked;
  if (invalid > 0) unchecked.push_back(with_commas(invalid) + " not valid");
  if (skipped > 0) unchecked.push_back(with_commas(skipped) + " not checked");
  std::string text = counted(files.size(), "file") + (unchecked.empty() ? "" : " (" + join(unchecked) + ")") + ", " +
                     counted(properties, "property", "properties");
  outcomes.erase(Result::Holds);
  for (const auto& [outcome, count] : outcomes)
    text += fmt::format(", {} {}", with_commas(count),
                        outcome == Result::Violated ? "failed" : status_of(outcome, files[0].result));
  return text;
}

std::string describe_outcome(const PropertyResult& property) {
  const Result verdict = result_of(property.verdict);
  constexpr std::array verbs{"holds", "is vacuous", "is undecided", "is violated"};
  std::string message = property.heading.name + " " + verbs[static_cast<size_t>(verdict)];
  std::vector<std::string> notes = notes_of(property.verdict);
  if (const Trace* trace = trace_of(property.verdict); trace != nullptr && verdict == Result::Violated) {
    const std::string after = " after " + counted(trace->shown_length(), "step");
    if (trace->loop() == trace->length()) message += " by a run that stops";
    message += trace->loop() && trace->loop() != trace->length() ? " by a run that goes on for ever" : after;
    if (trace->fault()) notes.insert(notes.begin(), trace->fault()->message);
  }
  const Result expected = property.heading.expected;
  if (expected != Result::Holds && verdict != Result::Incomplete) {
    message += verdict == expected ? ", as expected" : fmt::format(", but is expected to be {}", to_string(expected));
    if (verdict != Result::Vacuous) return message;
  }
  return notes.empty() ? message : message + ": " + join(notes, "; ");
}

}  // namespace vervet
