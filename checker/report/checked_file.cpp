#include "report/checked_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/json/serialize.hpp>
#include <sstream>

#include "report/json.hpp"
#include "report/junit.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

/// Nothing, if a file is no valid model.
std::optional<Result> worst_of(CheckedFiles files) {
  Result worst = Result::Holds;
  for (const CheckedFile& file : files) {
    if (!file.errors.empty()) return std::nullopt;
    worst = std::max(worst, file.result.result());
  }
  return worst;
}

/// What keeps the file from passing.
std::string trouble_in(const CheckedFile& file) {
  if (!file.has_result()) return file.errors.empty() ? file.skipped : file.errors[0].message;
  if (file.result.result() == Result::Incomplete && file.result.cut_short) return *file.result.cut_short;
  std::vector<std::string> names;
  for (const PropertyResult& property : file.result.properties) {
    if (property.outcome() != Result::Holds && property.outcome() == file.result.result())
      names.push_back(property.heading.name);
  }
  constexpr size_t most_names = 4;
  return names.empty() ? "" : in_words(names, most_names);
}

JunitSuite suite_for(const CheckedFile& file) {
  JunitSuite suite{.name = file.path, .seconds = file.result.seconds};
  if (!file.errors.empty()) {
    std::ostringstream details;
    for (const Diagnostic& error : file.errors) write_diagnostic(details, error, "error");
    suite.cases.push_back(
        {"is a valid model", Result::Incomplete, file.errors[0].where, one_line(file.errors[0]), details.str()});
    return suite;
  }
  suite.properties = {{"states", std::to_string(file.result.states)},
                      {"transitions", std::to_string(file.result.transitions)}};
  constexpr size_t most_steps = 1000;
  for (const PropertyResult& property : file.result.properties) {
    suite.cases.push_back({property.heading.name, property.outcome(), file.place_of(property),
                           file.message_on(property), file.evidence_for(property, most_steps)});
  }
  return suite;
}

}  // namespace

std::string_view CheckedFile::status() const {
  return !errors.empty() ? "error" : !skipped.empty() ? "skipped" : to_string(result.result());
}

Location CheckedFile::place_of(const PropertyResult& property) const {
  if (property.heading.where.line > 0) return property.heading.where;
  const Trace* trace = trace_of(property.verdict);
  if (trace == nullptr) return {path};
  if (trace->fault() && trace->fault()->where.line > 0) return trace->fault()->where;
  const Location& last = system->signature().action_of(trace->step(trace->length())).where;
  return last.line > 0 ? last : Location{path};
}

std::string CheckedFile::message_on(const PropertyResult& property) const {
  const Result verdict = result_of(property.verdict);
  constexpr std::array verbs{"holds", "is vacuous", "is undecided", "is violated"};
  std::string message = property.heading.name + " " + verbs[static_cast<size_t>(verdict)];
  std::vector<std::string> notes = notes_of(property.verdict);
  if (const Trace* trace = trace_of(property.verdict); trace != nullptr && verdict == Result::Violated) {
    message += trace->loop() ? " by a run that goes on for ever" : " after " + counted(trace->length(), "step");
    if (trace->fault()) notes.insert(notes.begin(), trace->fault()->message);
  }
  const Result expected = property.heading.expected;
  if (expected != Result::Holds && verdict != Result::Incomplete)
    return message +
           (verdict == expected ? ", as expected" : fmt::format(", but is expected to be {}", to_string(expected)));
  return notes.empty() ? message : message + ": " + join(notes, "; ");
}

std::string CheckedFile::evidence_for(const PropertyResult& property, size_t most_steps) const {
  const Trace* trace = trace_of(property.verdict);
  if (trace == nullptr) return {};
  std::ostringstream text;
  write_trace(text, show_trace(*system, *trace), {}, most_steps);
  for (const std::string& note : notes_of(property.verdict)) text << "  " << printable(note) << '\n';
  return text.str();
}

std::string_view overall_status(CheckedFiles files) { return worst_of(files) ? to_string(*worst_of(files)) : "error"; }

int exit_code(CheckedFiles files) {
  constexpr int bad_input = 2;
  return worst_of(files) ? exit_code(*worst_of(files)) : bad_input;
}

std::string tally(CheckedFiles files) {
  size_t properties = 0;
  size_t invalid = 0;
  std::map<Result, size_t, std::greater<>> troubles;
  for (const CheckedFile& file : files) {
    invalid += file.errors.empty() ? 0 : 1;
    properties += file.result.properties.size();
    for (const PropertyResult& property : file.result.properties) {
      if (property.outcome() != Result::Holds) ++troubles[property.outcome()];
    }
  }
  std::string text = counted(files.size(), "file") + (invalid > 0 ? fmt::format(" ({} not valid)", invalid) : "") +
                     ", " + counted(properties, "property", "properties");
  for (const auto& [result, count] : troubles)
    text += fmt::format(", {} {}", with_commas(count), result == Result::Violated ? "failed" : to_string(result));
  return text;
}

std::string one_line(const Diagnostic& diagnostic) {
  const Location& where = diagnostic.where;
  const std::string place = where.line > 0 ? fmt::format("{}:{}", to_string(where), where.column) : where.file;
  return (place.empty() ? "" : place + ": ") + diagnostic.message +
         (diagnostic.hint.empty() ? "" : " (" + diagnostic.hint + ")");
}

void write_table(std::ostream& out, CheckedFiles files, Palette palette) {
  // Violations were shown as they were found. These have no trace to show.
  for (const CheckedFile& file : files) {
    for (const PropertyResult& property : file.result.properties) {
      const bool is_cut_short = property.outcome() == Result::Incomplete && file.result.cut_short;
      if (property.outcome() != Result::Holds && !is_surprise(property) && !is_cut_short)
        out << printable(fmt::format("{}: {}", to_string(file.place_of(property)), file.message_on(property)))
            << "\n\n";
    }
  }
  size_t width = 4;
  double seconds = 0;
  for (const CheckedFile& file : files) {
    width = std::max(width, count_characters(printable(file.path)));
    seconds += file.result.seconds;
  }
  out << palette.dim(fmt::format("{:10}  {:{}}  {:>10}  {:>13}", "result", "file", width, "properties", "states"))
      << '\n';
  for (const CheckedFile& file : files) {
    const auto& properties = file.result.properties;
    const auto passed = std::ranges::count(properties, Result::Holds, &PropertyResult::outcome);
    const std::string path = printable(file.path);
    const std::string trouble = printable(trouble_in(file));
    out << palette.as(worst_of({&file, 1}).value_or(Result::Violated), fmt::format("{:10}", file.status())) << "  "
        << path << std::string(width - count_characters(path), ' ')
        << fmt::format("  {:>10}  {:>13}", file.has_result() ? fmt::format("{} of {}", passed, properties.size()) : "",
                       file.has_result() ? with_commas(file.result.states) : "")
        << (trouble.empty() ? "" : "  " + trouble) << '\n';
  }
  out << '\n'
      << palette.as(worst_of(files).value_or(Result::Violated), overall_status(files))
      << fmt::format(": {}, {:.2f} s\n", tally(files), seconds);
}

void write_json(std::ostream& out, CheckedFiles files) {
  out << R"({"result":")" << overall_status(files) << R"(","files":[)";
  for (const CheckedFile& file : files) {
    out << (&file == files.data() ? "\n" : ",\n");
    boost::json::object entry{{"file", json_text(file.path)}};
    if (file.has_result()) {
      write_json(out, *file.system, file.result, std::move(entry));
      continue;
    }
    entry["result"] = file.status();
    if (!file.skipped.empty()) entry["reason"] = file.skipped;
    boost::json::array& errors = entry["errors"].emplace_array();
    for (const Diagnostic& error : file.errors) {
      errors.push_back({{"file", json_text(error.where.file)},
                        {"line", error.where.line},
                        {"column", error.where.column},
                        {"message", json_text(error.message)}});
    }
    out << entry;
  }
  out << "]}\n";
}

void write_junit(std::ostream& out, CheckedFiles files) {
  std::vector<JunitSuite> suites;
  for (const CheckedFile& file : files) {
    if (file.skipped.empty()) suites.push_back(suite_for(file));
  }
  write_junit(out, suites);
}

}  // namespace vervet
