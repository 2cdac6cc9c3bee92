#include "report/commands/conformance_report.hpp"

#include <fmt/core.h>

#include "support/text.hpp"
#include "system/json.hpp"

namespace vervet {
namespace {

constexpr std::string_view log_has_no_step = "the log has no step";
constexpr size_t longest_log_line = 400;

void write_log_failure(std::ostream& out, const ConformanceReport& report, const testing::LogFailure& failure,
                       Palette palette) {
  const std::string& path = report.options.path;
  out << palette.as(Result::Violated, "violated") << "  " << palette.bold(printable(failure.message)) << '\n';
  out << fmt::format("  {}:{}: {}\n", path == "-" ? "standard input" : printable(path), failure.line,
                     printable(shorten(failure.text, longest_log_line)));
  if (failure.state_count == 0) return;
  out << "  before this line, the run was in "
      << (failure.state_count == 1 ? "this state" : "one of " + counted(failure.state_count, "state")) << ":\n";
  for (const std::string& state : failure.states) out << "    " << printable(state) << '\n';
  if (failure.state_count > failure.states.size())
    out << "    and " << with_commas(failure.state_count - failure.states.size()) << " more\n";
}

}  // namespace

void write_text(std::ostream& out, const ConformanceReport& report, Palette palette) {
  const testing::Conformance& found = report.found;
  if (found.failure) write_log_failure(out, report, *found.failure, palette);
  out << fmt::format("covered: {} of {}, {}{} and {}\n", with_commas(found.actions - found.never_ran.size()),
                     counted(found.actions, "action"), found.counts_are_partial ? "at least " : "",
                     counted(found.states, "state"), counted(found.transitions, "transition"));
  if (!found.never_ran.empty()) out << "never logged: " << printable(in_words(found.never_ran)) << '\n';
  if (!report.options.hidden.empty()) out << "hidden: " << printable(join(report.options.hidden)) << '\n';
  if (found.result() == Result::Incomplete) out << "not finished: " << printable(found.incomplete.value_or("")) << '\n';
  if (found.result() == Result::Vacuous) out << "nothing was checked: " << log_has_no_step << '\n';
  write_conditions(out, report.conditions);
  out << palette.as(found.result(), to_string(found.result()))
      << fmt::format(": {} in {}, {:.2f} s\n", counted(found.steps, "step"), counted(found.runs, "run"), found.seconds);
}

void write_json(JsonWriter& writer, const ConformanceReport& report) {
  const testing::Conformance& found = report.found;
  writer.begin_object({{"result", to_string(found.result())},
                       {"conditions", conditions_to_json(report.conditions)},
                       {"hidden", texts_to_json(report.options.hidden)},
                       {"lines", found.lines},
                       {"steps", found.steps},
                       {"runs", found.runs},
                       {"states", found.states},
                       {"transitions", found.transitions},
                       {"never_ran", texts_to_json(found.never_ran)}});
  write_assumptions(writer, report.conditions);
  if (found.counts_are_partial) writer.key("counts_are_partial").value(true);
  if (found.result() == Result::Incomplete || found.result() == Result::Vacuous)
    writer.key("reason").value(json_text(found.incomplete.value_or(std::string(log_has_no_step))));
  writer.key("seconds").decimal(found.seconds);
  if (const auto& failure = found.failure) {
    writer.key("failure").begin_object({{"line", failure->line},
                                        {"text", json_text(failure->text)},
                                        {"message", json_text(failure->message)},
                                        {"possible_states", failure->state_count},
                                        {"states", texts_to_json(failure->states)}});
    writer.end();
  }
  writer.end();
}

}  // namespace vervet
