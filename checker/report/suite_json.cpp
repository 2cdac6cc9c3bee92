// Suites for programs.
#include <algorithm>
#include <functional>

#include "report/requirements.hpp"
#include "report/suite.hpp"
#include "system/json.hpp"

namespace vervet {
namespace {

template <class Goals, class Filter>
void write_goals(JsonWriter& writer, std::string_view key, const Goals& goals, const Filter& is_listed) {
  writer.key(key).begin_array();
  for (const auto& goal : goals) {
    if (is_listed(goal))
      writer.value(boost::json::object{{"goal", json_text(goal.name)}, {"reason", json_text(goal.reason)}});
  }
  writer.end();
}

}  // namespace

void write_json(std::ostream& out, const SuiteReport& report) {
  JsonWriter writer(out);
  writer.begin_object({{"result", to_string(report.result())},
                       {"cover", to_string(report.cover)},
                       {"goals", report.goals},
                       {"covered", report.covered},
                       {"steps", report.suite.steps},
                       {"cost", report.suite.cost},
                       {"lower_bound", report.suite.lower_bound},
                       {"restart_cost", report.restart_cost},
                       {"seed", report.seed}});
  // Users commit suites, so these two keys appear only where they have something to say.
  if (const auto conditions = conditions_to_json(report.conditions); !conditions.empty())
    writer.key("conditions").value(conditions);
  write_assumptions(writer, report.conditions);
  if (report.cut_short) writer.key("not_finished").value(json_text(*report.cut_short));
  write_goals(writer, "uncovered", report.missed, [](const NamedGoal&) { return true; });
  write_goals(writer, "impossible", report.unreached, std::mem_fn(&testgen::UnreachedGoal::is_impossible));
  if (std::ranges::any_of(report.unreached, &testgen::UnreachedGoal::is_excused))
    write_goals(writer, "excused", report.unreached, std::mem_fn(&testgen::UnreachedGoal::is_excused));
  write_requirements(writer, report.requirements);
  writer.key("walks").begin_array();
  report.for_each_folded_walk(out, [&](size_t, const ShownTrace& walk) { write_json(writer, walk); });
  writer.end();
  writer.end();
  out << '\n';
}

void write_json_error(std::ostream& out, const SuiteReport& report, const Trace& trace) {
  JsonWriter writer(out);
  writer.begin_object({{"result", "violated"}, {"conditions", conditions_to_json(report.conditions)}});
  writer.key("properties").begin_array();
  writer.begin_object({{"name", "errors"}, {"kind", "errors"}, {"result", "violated"}});
  write_json(writer.key("trace"), show_folded(report.system, trace));
  writer.end();
  writer.end();
  writer.end();
  out << '\n';
}

}  // namespace vervet
