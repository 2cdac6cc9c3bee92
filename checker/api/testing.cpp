#include "api/testing.hpp"

#include <fmt/core.h>

#include <vervet/generators.hpp>

#include "api/conversions.hpp"
#include "report/test_report.hpp"
#include "support/text.hpp"
#include "system/json.hpp"

namespace vervet::api::detail {

void throw_difference(std::string_view name, Showable expected, Showable actual) {
  Difference difference{std::string(name)};
  expected.show(expected.value, difference.expected);
  actual.show(actual.value, difference.actual);
  throw difference;
}

Mismatch mismatch_about(std::span<const Difference> differences) {
  Mismatch mismatch;
  std::vector<std::string> names;
  const auto add_row = [&](const std::string& name, const Value& expected, const Value& actual, bool differs) {
    mismatch.rows.push_back({name, to_string(expected), to_string(actual), differs});
    const auto place = [&](boost::json::object& reply) -> boost::json::value& {
      return name == "returns" ? reply[name]
                               : reply.emplace("state", boost::json::object()).first->value().as_object()[name];
    };
    place(mismatch.expected) = to_json(expected);
    place(mismatch.actual) = to_json(actual);
    if (differs) names.push_back(name == "returns" ? "the result" : name);
  };
  for (const auto& [name, expected, actual] : differences) {
    if (!name.empty()) {
      add_row(name, expected, actual, true);
      continue;
    }
    const Value left = as_record(expected);
    const Value right = as_record(actual);
    // The fields get rows of their own only if those show the difference.
    if (left.keys != right.keys || left == right) add_row("state", expected, actual, true);
    for (size_t i = 0; left.keys == right.keys && left != right && i < left.items.size(); ++i) {
      add_row((*left.keys)[i], left.items[i], right.items[i], left.items[i] != right.items[i]);
    }
  }
  mismatch.message = fmt::format("{} {} not as expected", in_words(names), names.size() == 1 ? "is" : "are");
  return mismatch;
}

Mismatch mismatch_about_exception() {
  const Fault fault = current_fault({});
  return {.cause = Mismatch::Cause::Error,
          .message = fault.where.file.empty() ? "the last step " + fault.message
                                              : to_string(fault.where) + ": " + fault.message};
}

void refuse_mixed(bool has_monkey, bool has_steps, bool plans, const std::source_location& where) {
  if (has_monkey && plans) throw Misuse(where, "a monkey plans no walks, so it takes no options for them");
  if (!has_monkey && has_steps) throw Misuse(where, "'steps' is for a monkey: a cover takes as many as it needs");
}

uint64_t announce_seed(std::optional<uint64_t> given, const std::source_location& where) {
  const uint64_t seed = choose_seed(given);
  if (!given) print_seed_notice(location_of(where), seed);
  return seed;
}

TestReport report_on(const TestResult& result, uint64_t seed, std::string_view driver, Conditions conditions) {
  return report_on(result, {.seed = seed, .driver = std::string(driver), .conditions = std::move(conditions)});
}

TestReport report_on(const TestResult& result, TestContext context) {
  context.repeat = fmt::format("VERVET_SEED={}", context.seed);
  TestReport report;
  report.result = result_from(result.result());
  report.text = written_by([&](std::ostream& out) { write_text(out, result, context); });
  report.json = written_by([&](std::ostream& out) { write_json(out, result, context); });
  report.seed = context.seed;
  report.steps = result.steps;
  report.never_ran = result.never_ran;
  if (!result.failure) return report;
  report.flaky = result.failure->flaky;
  const ShownTrace trace = shown_with(context, *result.failure);
  for (size_t position = 1; position <= trace.length; ++position)
    report.failing_run.push_back(trace.step(position).label());
  return report;
}

}  // namespace vervet::api::detail
