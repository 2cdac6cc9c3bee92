// Suites for programs.
#include <boost/json/serialize.hpp>

#include "report/json.hpp"
#include "report/suite.hpp"

namespace vervet {
namespace {

void write_goals(std::ostream& out, std::string_view key, const std::vector<NamedGoal>& goals) {
  out << ",\"" << key << "\":[";
  for (const NamedGoal& goal : goals) {
    out << (&goal == goals.data() ? "\n" : ",\n")
        << serialize(boost::json::object{{"goal", json_text(goal.name)}, {"reason", json_text(goal.reason)}});
  }
  out << ']';
}

}  // namespace

void write_json(std::ostream& out, const SuiteReport& report) {
  boost::json::object counts{{"result", to_string(report.result())},
                             {"cover", to_string(report.cover)},
                             {"goals", report.goals},
                             {"covered", report.covered},
                             {"steps", report.suite.steps},
                             {"cost", report.suite.cost},
                             {"lower_bound", report.suite.lower_bound},
                             {"restart_cost", report.restart_cost},
                             {"seed", report.seed}};
  if (report.cut_short) counts["not_finished"] = json_text(*report.cut_short);
  write_open_object(out, counts);
  write_goals(out, "uncovered", report.missed);
  write_goals(out, "impossible", report.impossible);
  out << ",\"walks\":[";
  report.for_each_walk(out, [&](size_t index, const ShownTrace& walk) {
    out << (index == 0 ? "\n" : ",\n");
    write_json(out, walk);
  });
  out << "]}\n";
}

void write_graphwalker(std::ostream& out, std::span<const Visit> visits) {
  for (const Visit& visit : visits) {
    out << serialize(boost::json::object{{"modelName", json_text(visit.model)},
                                         {"currentElementID", json_text(visit.id)},
                                         {"currentElementName", json_text(visit.name)}})
        << '\n';
  }
}

void write_altwalker(std::ostream& out, std::span<const Visit> visits) {
  out << '[';
  for (const Visit& visit : visits) {
    out << (&visit == visits.data() ? "\n" : ",\n")
        << serialize(boost::json::object{
               {"id", json_text(visit.id)}, {"modelName", json_text(visit.model)}, {"name", json_text(visit.name)}});
  }
  out << "\n]\n";
}

void write_json_error(std::ostream& out, const System& system, const Trace& trace) {
  out << R"({"result":"violated","properties":[{"name":"errors","kind":"errors","result":"violated","trace":)";
  write_json(out, show_trace(system, trace));
  out << "}]}\n";
}

}  // namespace vervet
