#include <fmt/core.h>

#include <numeric>

#include "cli/checking.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/output.hpp"
#include "cli/spec_files.hpp"
#include "frontend/front_end.hpp"
#include "report/commands/diff_report.hpp"

namespace vervet::cli {
namespace {

/// Two timed models can be compared step by step only if they wait equally long, and their clocks stop at one value.
struct CommonTime {
  int64_t unit = 0;
  int64_t largest_constant = 0;

  void include(const ir::Type& type) {
    if (type.is_clock) largest_constant = std::max(largest_constant, type.values.high - 1);
    if (type.element != nullptr) include(*type.element);
    for (const ir::Type* part : type.parts) include(*part);
  }
  /// Returns whether the model is timed.
  bool include(const ir::Model& model) {
    const int64_t duration = model.actions.empty() ? 0 : model.actions.back().traits.duration;
    unit = std::gcd(unit, duration);
    for (const ir::Variable* variable : model.state) include(*variable->type);
    return duration > 0;
  }
};

/// A -D goes to each model that has the constant, and an --old-define or --new-define to one.
std::unique_ptr<ir::Model> load_side(const std::string& which, const std::string& path, const Defines& own,
                                     const Arguments& arguments, std::set<std::string>& used, CommonTime time = {}) {
  ir::LoadOptions request = request_for({path}, arguments);
  request.multiple_of_time_unit = time.unit;
  request.least_largest_time = time.largest_constant;
  for (const auto& [name, value] : own) request.defines[name] = value;
  std::set<std::string> known;
  request.used_defines = &known;
  // The first reading has printed the warnings.
  std::unique_ptr<ir::Model> model = time.unit == 0 ? load_model(request) : frontend::load(request);
  for (const auto& [name, value] : own) {
    if (!known.contains(name))
      throw InputError(fmt::format("--{0}-define {1}: the {0} model has no such constant", which, name));
  }
  used.merge(known);
  model->properties.clear();
  model->predicates.clear();
  model->fairness.clear();
  return model;
}

int run_diff(const Arguments& arguments) {
  if (arguments.files.size() != 2) throw InputError("diff takes two models", "as in: vervet diff OLD NEW");
  const Output output(arguments);
  const Limits limits = limits_from(arguments);
  const unsigned threads = threads_from(arguments);
  std::set<std::string> used;
  auto old_model = load_side("old", arguments.files[0], arguments.old_defines, arguments, used);
  auto new_model = load_side("new", arguments.files[1], arguments.new_defines, arguments, used);
  if (CommonTime time; time.include(*old_model) && time.include(*new_model)) {
    old_model = load_side("old", arguments.files[0], arguments.old_defines, arguments, used, time);
    new_model = load_side("new", arguments.files[1], arguments.new_defines, arguments, used, time);
  }
  const auto old_system = codegen::compile_within(std::move(old_model), limits);
  const auto new_system = codegen::compile_within(std::move(new_model), limits);
  refuse_unused_defines(arguments, used);

  DiffReport report{*old_system, *new_system, conditions_of(arguments),
                    compare(*old_system, *new_system, {.threads = threads, .limits = limits})};
  report.conditions.cuts = report.comparison.cuts;
  write_text_or_json(arguments, output, report, limits);
  return exit_code(report.comparison.result());
}

}  // namespace

Command diff_command() {
  return {"diff",
          "OLD NEW",
          "find the shortest run after which two models differ",
          {"vervet diff old/lock.vet models/lock.vet",
           "vervet diff models/microwave.vet models/microwave.vet --new-define BORROW_BUG=true"},
          joined({{format_option({Format::Text, Format::Json}, "the form of the report"),
                   output_option(),
                   threads_option(),
                   {"max-depth", number(&Arguments::max_depth), "compare only the runs of up to this many steps"}},
                  limit_options(),
                  model_options(),
                  {{"old-define", defines(&Arguments::old_defines), "like -D, for the old model alone"},
                   {"new-define", defines(&Arguments::new_defines), "like -D, for the new model alone"}}}),
          run_diff};
}

}  // namespace vervet::cli
