#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/output.hpp"
#include "cli/regressions.hpp"
#include "cli/seeding.hpp"
#include "cli/walking.hpp"
#include "report/commands/junit.hpp"
#include "report/test_report.hpp"
#include "support/text.hpp"
#include "testing/model_file/test.hpp"
#include "testing/process/process_under_test.hpp"
#include "testing/process/trace_reader.hpp"

namespace vervet::cli {
namespace {

Options test_options() {
  const Options own{
      {"monkey",
       choice(&Arguments::monkey,
              {{"smart", Monkey::Smart}, {"vaguely-smart", Monkey::VaguelySmart}, {"dumb", Monkey::Dumb}}),
       "take random steps in place of a cover"},
      {"steps", number(&Arguments::steps, 1), "how many steps the monkey takes (default: 100,000, or until --timeout)"},
      {"replay", text(&Arguments::replay, "TRACE.json"),
       "run a saved trace, or those in a report of check, walk or test"},
      {"regressions", as_typed("FOLDER", false), "first replay the failures in this folder, and save a new one there"},
      {"seed", seed_number(true), "a number, or 'last' to repeat the last test (default: random)"},
      {"shard", shard_number(), "run only part I of N, counted from 1"},
      {"step-timeout", seconds(&Arguments::step_timeout), "how long a reply may take (default: 10)"},
      {"lockstep", flag(&Arguments::lockstep), "never send a request before the last reply has come"},
      format_option({Format::Text, Format::Json, Format::Junit}, "the form of the report"),
      output_option()};
  return joined({walk_options(), {excuse_option()}, own, limit_options(), model_options()});
}

void refuse_conflicts(const Arguments& arguments) {
  refuse_together(arguments, "monkey", "replay", "each chooses the steps");
  for (const Option& option : walk_options()) {
    refuse_together(arguments, "monkey", option.name, "a monkey follows no plan");
    refuse_together(arguments, "replay", option.name, "the trace is the plan");
  }
  for (const char* driver : {"monkey", "replay"})
    refuse_together(arguments, driver, "max-states", "only a cover explores");
  if (arguments.steps && !arguments.monkey)
    throw InputError("--steps needs --monkey", "a cover or a trace takes the steps that it needs");
  if (arguments.command.empty())
    throw InputError("no program is named", "put its command after '--', as in: vervet test oven.vet -- ./oven");
}

testing::process::ProcessOptions program_from(const Arguments& arguments, const model_file::Test& test) {
  testing::process::ProcessOptions options = test.adapter_options();
  options.command = arguments.command;
  options.lockstep = arguments.lockstep;
  return options;
}

/// A monkey that ran by the clock is repeated by the count.
std::string repeat_command(const Arguments& arguments, const TestResult& result, Shard shard) {
  OptionValues changes{{"timeout", {}}};
  if (arguments.monkey && arguments.timeout && !arguments.steps)
    changes["steps"] = {std::to_string((result.steps + 1) * shard.count)};
  return shell_command(repeat_words(test_command(), arguments, changes));
}

void write_reports(const Arguments& arguments, const Output& output, const TestResult& result,
                   const TestContext& context) {
  const Format format = arguments.format;
  write_text_or_data(
      arguments, output, [&](std::ostream& out, Palette palette) { write_text(out, result, context, palette); },
      [&](std::ostream& out) {
        if (format == Format::Junit) return write_junit(out, result, context);
        write_json(out, result, context);
        out << '\n';
      });
  if (format != Format::Text && !output.is_file() && result.result() == Result::Violated)
    std::cerr << "repeat with:\n  " << context.repeat << '\n';
}

/// Replays each saved failure in a process of its own. If one fails again, `context` is made to describe it, and
/// `values` are those of its file. Otherwise this returns one that could not be followed, if there is any.
std::optional<TestResult> replay_regressions(const std::string& folder, const Arguments& arguments,
                                             model_file::Test& test, TestContext& context, ConcreteValues& values) {
  const codegen::CompiledModel& system = test.system();
  Budget& budget = test.budget();
  const testing::process::ProcessOptions process = program_from(arguments, test);
  const std::vector<std::string> files = regressions_in(folder);
  std::optional<TestResult> unfinished;
  for (const std::string& file : files) {
    values = *context.concrete;
    const testing::process::SavedRuns saved = testing::process::read_saved_runs(
        file, system, values, {context.model, arguments.defines}, budget, process.observables);
    testing::process::ProcessUnderTest program(system, values, process, budget);
    TestResult result = test_with_runs(system, program, saved.runs, {}, budget);
    if (result.failure) {
      result.failure->notes.push_back("this is the regression " + file);
      context.driver = "replay";
      context.concrete = &values;
      return result;
    }
    if (result.incomplete) unfinished = TestResult{.incomplete = file + ": " + *result.incomplete};
  }
  if (!files.empty()) std::cerr << fmt::format("replayed {}\n", counted(files.size(), "regression"));
  return unfinished;
}

int run_test(const Arguments& given) {
  const Output output(given);
  const Arguments arguments = with_seed(test_command(), given);
  protect_inputs(arguments);
  refuse_conflicts(arguments);
  const Shard shard = arguments.shard.value_or(Shard{});
  model_file::Test test(arguments, limits_from(arguments), print_warning);
  const codegen::CompiledModel& system = test.system();
  TestContext context = test.context();

  treat_hangup_as_interrupt();
  const std::vector<std::string>& folder = arguments.typed.at("regressions");
  ConcreteValues saved_values = test.concrete();
  std::optional<TestResult> regression;
  if (!folder.empty()) regression = replay_regressions(folder[0], arguments, test, context, saved_values);
  const bool has_regressed = regression && regression->failure;
  std::optional<testing::process::ProcessUnderTest> program;
  if (!has_regressed) program.emplace(system, test.concrete(), program_from(arguments, test), test.budget());
  std::optional<SeedLogEntry> entry;
  log_seed(test_command(), record_of(test_command(), arguments, system.model()), given.seed || given.seed_is_last,
           entry);
  std::cerr << fmt::format("seed {}\n", context.seed);
  TestResult result = has_regressed ? *regression : test.run(*program);
  program.reset();
  if (regression && !result.incomplete) result.incomplete = regression->incomplete;
  if (entry) entry->finish(result.result());
  context.repeat = repeat_command(arguments, result, shard);
  write_reports(arguments, output, result, context);
  if (!folder.empty() && !has_regressed && result.failure && result.failure->mismatch.cause != Mismatch::Cause::Model)
    std::cerr << fmt::format("saved as {}\n", printable(save_regression(folder[0], result, context)));
  return exit_code(result.result());
}

}  // namespace

Command test_command() {
  return {"test",
          "FILE -- COMMAND…",
          "run a program through the model's steps, and compare the two after each",
          {"vervet test models/microwave.vet -- ./oven",
           "vervet test docs/examples/editor.vet --monkey smart -- python3 docs/examples/editor_adapter.py",
           "vervet test --seed last"},
          test_options(),
          run_test};
}

}  // namespace vervet::cli
