// A check as JUnit XML: a suite for each file, and a case for each property.
#include <sstream>

#include "report/commands/check_report.hpp"
#include "report/commands/junit.hpp"
#include "report/text.hpp"

namespace vervet {
namespace {

JunitSuite suite_for(const CheckedFile& file, const Conditions& conditions) {
  JunitSuite suite{.name = file.path, .seconds = file.result.seconds, .properties = conditions_to_junit(conditions)};
  if (!file.errors.empty()) {
    std::ostringstream details;
    for (const Diagnostic& error : file.errors) write_diagnostic(details, error, "error");
    suite.cases.push_back(
        {"is a valid model", Result::Incomplete, file.errors[0].where, one_line(file.errors[0]), details.str()});
    return suite;
  }
  if (!file.skipped.empty()) {
    suite.cases.push_back(
        {.name = "was not checked", .where = {file.path}, .message = file.skipped, .is_skipped = true});
    return suite;
  }
  const auto& simulation = file.result.simulation;
  if (simulation) {
    suite.properties.emplace_back("result", file.status());
    suite.properties.emplace_back("seed", std::to_string(simulation->seed));
    suite.properties.emplace_back("steps", std::to_string(simulation->steps));
  } else {
    suite.properties.emplace_back("states", std::to_string(file.result.states));
    suite.properties.emplace_back("transitions", std::to_string(file.result.transitions));
  }
  for (auto& cut : conditions_to_junit({.cuts = file.result.cuts})) suite.properties.push_back(std::move(cut));
  constexpr size_t most_steps = 1000;
  for (const PropertyResult& property : file.result.properties) {
    // A simulation is asked only to look for violations, so its case passes if it finds none.
    const bool passes = simulation && !file.result.cut_short && property.outcome() == Result::Incomplete;
    const std::string name = property.heading.name + (simulation ? " (random runs)" : "");
    suite.cases.push_back({name, passes ? Result::Holds : property.outcome(), file.place_of(property),
                           describe_outcome(property), file.evidence_for(property, most_steps)});
  }
  return suite;
}

}  // namespace

void write_junit(std::ostream& out, const CheckReport& report) {
  std::vector<JunitSuite> suites;
  suites.reserve(report.files.size());
  for (const CheckedFile& file : report.files) suites.push_back(suite_for(file, report.conditions));
  write_junit(out, suites);
}

}  // namespace vervet
