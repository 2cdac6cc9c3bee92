#include <array>

#include "report/requirements.hpp"
#include "report/test_report.hpp"
#include "system/json.hpp"

namespace vervet {
namespace {

namespace json = boost::json;

void write_failure(JsonWriter& writer, const TestResult& result, const FailingRun& failure,
                   const TestContext& context) {
  constexpr std::array causes{"difference", "error", "crash", "hang", "bad reply", "model"};
  const Mismatch& mismatch = failure.mismatch;
  const ShownTrace trace = shown_with(context, failure);
  writer.begin_object({{"message", json_text(headline(result))},
                       {"cause", causes[static_cast<size_t>(mismatch.cause)]},
                       {"flaky", failure.flaky},
                       {"shrunk_from", failure.original_length},
                       {"stderr", json_text(failure.log)},
                       {"notes", texts_to_json(failure.notes)},
                       {"repeat", json_text(context.repeat)}});
  json::object expected = mismatch.expected;
  if (const std::optional<Value> state = trace.step(trace.length).state; state && expected.empty())
    expected["state"] = to_json(*state);
  writer.members({{"expected", expected}, {"actual", mismatch.actual}});
  write_json(writer.key("trace"), trace);
  writer.end();
}

}  // namespace

void write_json(std::ostream& out, const TestResult& result, const TestContext& context) {
  JsonWriter writer(out, context.stop);
  writer.begin_object({{"result", to_string(result.result())},
                       {"seed", context.seed},
                       {"driver", context.driver},
                       {"conditions", conditions_to_json(context.conditions)},
                       {"steps", result.steps},
                       {"runs", result.runs},
                       {"forbidden_steps", result.forbidden_steps},
                       {"states", result.states},
                       {"transitions", result.transitions},
                       {"never_ran", texts_to_json(result.never_ran)},
                       {"never_compared", texts_to_json(result.never_compared)}});
  write_assumptions(writer, context.conditions);
  if (result.unexplained_replies > 0) writer.key("unexplained_replies").value(result.unexplained_replies);
  if (result.counts_are_partial) writer.key("counts_are_partial").value(true);
  if (const auto& cover = result.cover) {
    json::array missed;
    for (const GoalCount::Missed& goal : cover->missed)
      missed.push_back({{"goal", json_text(goal.goal)}, {"reason", json_text(goal.reason)}});
    writer.members({{"cover", to_string(cover->kind)}, {"goals", cover->goals}, {"covered", cover->covered}});
    writer.key("uncovered").value(missed);
  }
  if (const auto& identified = result.identification) {
    writer.members({{"confirmed", identified->confirmed},
                    {"identifying_steps", identified->steps},
                    {"unrevealed", texts_to_json(identified->unrevealed)}});
  }
  write_requirements(writer, result.requirements);
  if (result.result() == Result::Incomplete || result.result() == Result::Vacuous)
    writer.key("reason").value(json_text(headline(result)));
  if (context.concrete != nullptr && !context.concrete->types().empty())
    writer.key("values").value(values_to_json(*context.concrete));
  writer.key("seconds").decimal(result.seconds);
  if (result.failure) write_failure(writer.key("failure"), result, *result.failure, context);
  writer.end();
}

}  // namespace vervet
