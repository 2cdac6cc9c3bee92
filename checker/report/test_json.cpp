#include <fmt/core.h>

#include <array>
#include <boost/json/serialize.hpp>

#include "report/json.hpp"
#include "report/test_report.hpp"

namespace vervet {
namespace {

namespace json = boost::json;

void write_failure(std::ostream& out, const System& system, const TestResult& result, const TestContext& context) {
  constexpr std::array causes{"difference", "error", "crash", "hang", "bad reply"};
  const FailingRun& failure = *result.failure;
  const Mismatch& mismatch = failure.mismatch;
  const ShownTrace trace = shown_with(context, show_run(system, failure.run));
  write_open_object(out, {{"message", json_text(headline(result))},
                          {"cause", causes[static_cast<size_t>(mismatch.cause)]},
                          {"flaky", failure.flaky},
                          {"shrunk_from", failure.original_length},
                          {"stderr", json_text(failure.log)},
                          {"notes", texts_to_json(failure.notes)},
                          {"repeat", json_text(context.repeat)}});
  out << ",\n\"expected\":"
      << (mismatch.expected_json.empty() ? serialize(json::object{{"state", to_json(*trace.step(trace.length).state)}})
                                         : mismatch.expected_json)
      << ",\n\"actual\":" << (mismatch.actual_json.empty() ? "{}" : mismatch.actual_json) << ",\n\"trace\":";
  write_json(out, trace);
  out << '}';
}

}  // namespace

void write_json(std::ostream& out, const System& system, const TestResult& result, const TestContext& context) {
  json::object report{{"result", to_string(result.result())},
                      {"seed", context.seed},
                      {"driver", context.driver},
                      {"steps", result.steps},
                      {"runs", result.runs},
                      {"states", result.states},
                      {"transitions", result.transitions},
                      {"never_ran", texts_to_json(result.never_ran)},
                      {"never_compared", texts_to_json(result.never_compared)}};
  if (result.counts_are_partial) report["counts_are_partial"] = true;
  if (const auto& cover = result.cover) {
    json::array missed;
    for (const GoalCount::Missed& goal : cover->missed)
      missed.push_back({{"goal", json_text(goal.goal)}, {"reason", json_text(goal.reason)}});
    report.insert({{"cover", to_string(cover->kind)}, {"goals", cover->goals}, {"covered", cover->covered}});
    report["uncovered"] = std::move(missed);
  }
  if (result.result() == Result::Incomplete || result.result() == Result::Vacuous)
    report["reason"] = json_text(headline(result));
  if (!context.symmetric_types.empty()) report["values"] = values_to_json(*context.drawn, context.symmetric_types);
  write_open_object(out, report);
  out << fmt::format(",\"seconds\":{:.4f}", result.seconds);
  if (result.result() == Result::Violated) out << ",\n\"failure\":";
  if (result.failure) {
    write_failure(out, system, result, context);
  } else if (result.model_error) {
    write_open_object(out, {{"message", json_text(headline(result))},
                            {"cause", "model"},
                            {"repeat", json_text(context.repeat)},
                            {"expected", json::object()},
                            {"actual", json::object()}});
    write_json(out << ",\n\"trace\":", shown_with(context, show_trace(system, *result.model_error)));
    out << '}';
  }
  out << '}';
}

}  // namespace vervet
