#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/output.hpp"
#include "report/commands/conformance_report.hpp"

namespace vervet::cli {
namespace {

int run_conform(const Arguments& arguments) {
  if (arguments.files.size() != 2)
    throw InputError("conform takes a model and a log", "as in: vervet conform MODEL LOG, with - for standard input");
  const Output output(arguments);
  const Limits limits = limits_from(arguments);
  ir::LoadOptions request = request_for({arguments.files[0]}, arguments);
  // A log may wait for any whole time.
  request.multiple_of_time_unit = 1;
  request.warns_of_dead_code = false;
  request.hidden = arguments.typed.at("hidden");
  std::unique_ptr<ir::Model> model = load_model(request);
  model->properties.clear();
  model->predicates.clear();
  model->fairness.clear();
  model->refinements.clear();
  const auto system = codegen::compile_within(std::move(model), limits);

  ConformanceReport report{{.path = arguments.files[1], .hidden = arguments.typed.at("hidden")},
                           conditions_of(arguments)};
  for (const std::string& field : arguments.typed.at("by")) report.options.by = field;
  report.conditions.state_assumptions(system->signature().assumptions);
  Budget budget(limits);
  budget.report_activity("reading");
  report.found = testing::check_log(*system, report.options, budget);
  write_text_or_json(arguments, output, report, limits);
  return exit_code(report.found.result());
}

}  // namespace

Command conform_command() {
  return {
      "conform",
      "MODEL LOG",
      "say whether a log of what a program did is a run of the model",
      {"vervet conform docs/examples/shop.vet docs/examples/shop.jsonl",
       "vervet conform session.vet access.jsonl --by user --hidden 'expire or refresh'"},
      joined({{{"by", as_typed("FIELD", false), "the lines that share a value of this key are one run"},
               {"hidden", as_typed("PATTERN", true), "a pattern of steps that the log leaves out; may be given again"},
               {"timeout", seconds(&Arguments::timeout), "stop after this long"},
               format_option({Format::Text, Format::Json}, "the form of the report"),
               output_option()},
              model_options()}),
      run_conform};
}

}  // namespace vervet::cli
