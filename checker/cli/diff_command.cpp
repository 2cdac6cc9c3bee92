#include <fmt/core.h>

#include <boost/json/serialize.hpp>

#include "cli/checking.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/reporting.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "support/text.hpp"
#include "verify/diff/compare.hpp"

namespace vervet::cli {
namespace {

struct Diff {
  Side old_side;
  Side new_side;
  Comparison comparison;
  std::optional<Difference> difference;

  /// In the new model, unless only the old one has the last step.
  ShownTrace trace() const {
    return difference->new_run ? show_trace(new_side.system, *difference->new_run)
                               : show_trace(old_side.system, *difference->old_run);
  }

  std::vector<std::string> uncompared() const {
    std::map<std::string, int> sides;
    for (const Side& side : {old_side, new_side}) {
      for (const ir::Variable* variable : side.model.state) ++sides[variable->name];
    }
    std::vector<std::string> names;
    for (const auto& [name, count] : sides) {
      if (count == 1) names.push_back(name);
    }
    return names;
  }
};

void write_diff_text(std::ostream& out, const Diff& diff, Palette palette) {
  const Comparison& comparison = diff.comparison;
  const Result result = comparison.result();
  if (diff.difference) {
    write_trace(out, diff.trace(), palette);
    for (const std::string& sentence : diff.difference->sentences) out << "  " << printable(sentence) << '\n';
    out << '\n';
  }
  if (const auto names = diff.uncompared(); !names.empty())
    out << "not compared, because only one model has them: " << printable(join(names)) << '\n';
  out << palette.as(result, to_string(result)) << ": ";
  switch (result) {
    case Result::Holds: out << "the models behave the same in all " << counted(comparison.states, "state"); break;
    case Result::Vacuous: out << *comparison.vacuous; break;
    case Result::Incomplete:
      out << fmt::format("no difference in {}, but {}", counted(comparison.states, "state"), *comparison.unfinished);
      break;
    case Result::Violated:
      out << "the models differ "
          << (diff.trace().length == 0 ? "at the start" : "after " + counted(diff.trace().length, "step"));
  }
  out << fmt::format(", {:.2f} s\n", comparison.seconds);
}

/// What the last step does in one model.
boost::json::object outcome_in(const Side& side, const std::optional<Trace>& run) {
  boost::json::object outcome{{"enabled", run.has_value()}};
  if (!run) return outcome;
  const ShownStep step = show_trace(side.system, *run).step(run->length());
  if (step.result) outcome["returns"] = to_json(*step.result);
  if (step.state) outcome["state"] = to_json(*step.state);
  if (step.fault) outcome["error"] = json_text(step.fault->message);
  return outcome;
}

void write_diff_json(std::ostream& out, const Diff& diff) {
  const Comparison& comparison = diff.comparison;
  boost::json::object report{{"result", to_string(comparison.result())},
                             {"states", comparison.states},
                             {"depth", comparison.depth},
                             {"uncompared", texts_to_json(diff.uncompared())}};
  if (comparison.unfinished) report["not_finished"] = *comparison.unfinished;
  if (comparison.result() == Result::Vacuous) report["reason"] = *comparison.vacuous;
  if (diff.difference) {
    report["difference"] = diff.difference->kind;
    report["message"] = json_text(join(diff.difference->sentences, "; "));
    report["old"] = outcome_in(diff.old_side, diff.difference->old_run);
    report["new"] = outcome_in(diff.new_side, diff.difference->new_run);
  }
  write_open_object(out, report);
  out << fmt::format(",\"seconds\":{:.4f}", comparison.seconds);
  if (diff.difference) write_json(out << ",\n\"trace\":", diff.trace());
  out << "}\n";
}

/// A -D goes to each model that has the constant, and an --old-define or --new-define to one.
std::unique_ptr<ir::Model> load_side(const std::string& which, const std::string& path, const Defines& own,
                                     const Arguments& arguments, std::set<std::string>& used) {
  ir::LoadOptions request = request_for({path}, arguments);
  for (const auto& [name, value] : own) request.defines[name] = value;
  std::set<std::string> known;
  request.used_defines = &known;
  std::unique_ptr<ir::Model> model = load_model(request);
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
  const auto old_system =
      codegen::compile(load_side("old", arguments.files[0], arguments.old_defines, arguments, used));
  const auto new_system =
      codegen::compile(load_side("new", arguments.files[1], arguments.new_defines, arguments, used));
  refuse_unused_defines(arguments, used);

  Diff diff{{old_system->model(), *old_system}, {new_system->model(), *new_system}};
  diff.comparison = compare(diff.old_side, diff.new_side, threads, limits);
  if (diff.comparison.divergence) diff.difference = describe(diff.old_side, diff.new_side, *diff.comparison.divergence);
  write_text_or_data(
      arguments, output, [&](std::ostream& out, Palette palette) { write_diff_text(out, diff, palette); },
      [&](std::ostream& out) { write_diff_json(out, diff); });
  return exit_code(diff.comparison.result());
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
