#include "report/commands/diff_report.hpp"

#include <fmt/core.h>

#include "report/text.hpp"
#include "support/text.hpp"
#include "system/json.hpp"

namespace vervet {
namespace {

/// The run in the new model, unless only the old one can take its last step.
ShownTrace differing_run(const DiffReport& report, const Difference& difference) {
  return difference.new_run ? show_folded(report.new_system, *difference.new_run)
                            : show_folded(report.old_system, *difference.old_run);
}

std::string conclusion_of(const DiffReport& report) {
  const Comparison& comparison = report.comparison;
  if (report.comparison.difference) {
    const size_t steps = differing_run(report, *report.comparison.difference).length;
    return "the models differ " + (steps == 0 ? "at the start" : "after " + counted(steps, "step"));
  }
  if (comparison.differs) return "the models differ, but the run could not be rebuilt: " + comparison.why_no_trace;
  const std::string states = counted(comparison.states, "state");
  if (comparison.unfinished) return fmt::format("no difference in {}, but {}", states, *comparison.unfinished);
  return comparison.vacuous.value_or("the models behave the same in all " + states);
}

/// What the last step does in one model.
boost::json::object outcome_in(const System& system, const std::optional<Trace>& run) {
  boost::json::object outcome{{"enabled", run.has_value()}};
  if (!run) return outcome;
  const ShownStep step = show_trace(system, *run).step(run->length());
  if (step.result) outcome["returns"] = to_json(*step.result);
  if (step.state) outcome["state"] = to_json(*step.state);
  if (step.fault) outcome["error"] = json_text(step.fault->message);
  return outcome;
}

}  // namespace

void write_text(std::ostream& out, const DiffReport& report, Palette palette) {
  if (report.comparison.difference) {
    write_trace(out, differing_run(report, *report.comparison.difference), palette);
    write_notes(out, report.comparison.difference->sentences);
    out << '\n';
  }
  if (const auto& names = report.comparison.uncompared; !names.empty())
    out << "not compared, because only one model has them: " << printable(join(names)) << '\n';
  write_conditions(out, report.conditions);
  const Result result = report.comparison.result();
  out << palette.as(result, to_string(result))
      << fmt::format(": {}, {:.2f} s\n", printable(conclusion_of(report)), report.comparison.seconds);
}

void write_json(JsonWriter& writer, const DiffReport& report) {
  const Comparison& comparison = report.comparison;
  writer.begin_object({{"result", to_string(comparison.result())},
                       {"conditions", conditions_to_json(report.conditions)},
                       {"states", comparison.states},
                       {"depth", comparison.depth},
                       {"uncompared", texts_to_json(report.comparison.uncompared)}});
  write_assumptions(writer, report.conditions);
  if (comparison.unfinished) writer.key("not_finished").value(json_text(*comparison.unfinished));
  if (comparison.result() == Result::Vacuous) writer.key("reason").value(json_text(conclusion_of(report)));
  writer.key("seconds").decimal(comparison.seconds);
  if (const auto& difference = report.comparison.difference) {
    writer.members({{"difference", difference->kind},
                    {"message", json_text(join(difference->sentences, "; "))},
                    {"old", outcome_in(report.old_system, difference->old_run)},
                    {"new", outcome_in(report.new_system, difference->new_run)}});
    write_json(writer.key("trace"), differing_run(report, *difference));
  } else if (comparison.differs) {
    writer.key("message").value(json_text(conclusion_of(report)));
  }
  writer.end();
}

}  // namespace vervet
