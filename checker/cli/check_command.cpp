#include "cli/check_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "cli/checking.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/output.hpp"
#include "cli/spec_files.hpp"
#include "frontend/front_end.hpp"
#include "ir/signature.hpp"
#include "report/commands/illustration.hpp"
#include "report/commands/sequence_mermaid.hpp"
#include "support/file_guard.hpp"
#include "support/text.hpp"
#include "testgen/compiled/compiled_machine.hpp"

namespace vervet::cli {
namespace {

struct Destination {
  Format format;
  Output output;
};

/// Text goes to standard output unless another report does.
std::vector<Destination> destinations_from(const Arguments& arguments) {
  std::vector<Destination> reports{{arguments.format, Output(arguments)}};
  for (const auto& [format, path] : arguments.reports) reports.push_back({format, Output(path)});
  const auto printed =
      std::ranges::count_if(reports, [](const Destination& report) { return !report.output.is_file(); });
  if (printed > 1) throw InputError(Location{"-"}, "two reports would be written here");
  if (printed == 0) reports.push_back({Format::Text, Output(std::nullopt)});
  // The files are written first, so that a closed pipe does not cost them.
  std::ranges::partition(reports, [](const Destination& report) { return report.output.is_file(); });
  return reports;
}

class CheckRun {
 public:
  CheckRun(const Arguments& arguments, const ModelCheck& check_one)
      : arguments_(arguments),
        check_one_(check_one),
        destinations_(destinations_from(arguments)),
        options_(check_options(arguments)),
        specs_(frontend::find_specs(arguments.files)),
        report_{.conditions = conditions_of(arguments),
                .is_list = specs_.size() > 1 || std::ranges::any_of(arguments.files, frontend::is_folder)} {
    if (specs_.empty()) throw InputError("no model is named", "give a folder, or " + frontend::any_model_file());
    if (arguments.view && !wants_html()) throw InputError("--view applies only to the diagram of an html report");
  }

  int run() {
    load_specs(specs_, arguments_);
    protect_possible_imports();
    for (const Destination& destination : destinations_) destination.output.refuse_input();
    for (const Spec& spec : specs_) check_spec(spec);
    // One file that cannot be written must not cost the other reports.
    ErrorLog failures;
    for (const Destination& destination : destinations_)
      failures.attempt([&] { destination.output.write([&](std::ostream& out) { write(out, destination); }); });
    failures.throw_if_failed();
    return report_.exit_code();
  }

 private:
  bool wants_html() const { return std::ranges::count(destinations_, Format::Html, &Destination::format) > 0; }

  /// The imports of a file that was not loaded are unknown, so any existing model may be one.
  void protect_possible_imports() const {
    if (std::ranges::none_of(specs_, &Spec::is_unread)) return;
    const auto protect_if_model = [](const std::string& path) {
      const frontend::FrontEnd* front_end = frontend::find_front_end(path);
      std::error_code unreadable;
      if (front_end != nullptr && front_end->is_found_in_folders && std::filesystem::exists(path, unreadable))
        protect_input(path);
    };
    if (arguments_.output) protect_if_model(resolved_path(*arguments_.output));
    for (const auto& [format, path] : arguments_.reports) protect_if_model(resolved_path(path));
  }

  /// Each file gets the limits afresh, and the reports get what the last one has left.
  Limits limits_left() const { return limits_for_report(options_.limits); }

  void check_spec(const Spec& spec) {
    CheckedFile& file = report_.files.emplace_back(
        CheckedFile{.path = join(spec.paths), .errors = spec.errors, .skipped = spec.skipped});
    illustrations_.emplace_back();
    try {
      if (file.has_result()) check_file(file, spec);
    } catch (const InputError& error) {
      file.errors = error.diagnostics();
    } catch (const Stopped&) {
      give_up_on(file, spec, *options_.limits.interrupt ? "interrupted" : "the time limit was reached");
    } catch (const std::bad_alloc&) {
      give_up_on(file, spec, "out of memory");
    }
    if (file.errors.empty()) return;
    if (!report_.is_list) throw InputError(file.errors);
    print_errors(InputError(file.errors));
  }

  /// This is called while an exception is handled. That ends the command, unless there is something to report.
  void give_up_on(CheckedFile& file, const Spec& spec, const std::string& why) const {
    if (!file.result.properties.empty()) return;
    if (!report_.is_list) throw;
    // Nothing is known of a model that was not loaded, so only the two built-in properties can be listed.
    file.result = spec.model != nullptr ? not_searched(ir::signature_of(*spec.model), options_, why)
                                        : not_searched({}, {.deadlock = options_.deadlock}, why);
  }

  void check_file(CheckedFile& file, const Spec& spec) {
    if (spec.model == nullptr) throw Stopped();
    if (has_stopped_) {
      file.result = not_searched(ir::signature_of(*spec.model), options_, "the check stopped at the first violation");
      return;
    }
    if (report_.is_list) throw_if_set(options_.limits.interrupt);
    options_.limits.timeout_start = std::chrono::steady_clock::now() - spec.load_time;
    const std::shared_ptr<codegen::CompiledModel> system = codegen::compile_within(spec.model, options_.limits);
    file.system = system;
    CheckOptions options = options_;
    if (!options.only.empty()) options.only = properties_among(options.only, *spec.model);
    if (destinations_.back().format == Format::Text) {
      options.on_violation = [&](const PropertyResult& property) {
        clear_progress();
        write_violation(std::cout, report_, file, property, standard_output_palette());
        std::cout.flush();
      };
    }
    file.result = check_one_(*system, options);
    has_stopped_ = options.fail_fast && file.result.result() == Result::Violated;
    if (arguments_.cover && !has_stopped_) file.branches = count_branches(spec);
    if (wants_html())
      illustrations_.back() =
          illustrate_check(*system, *spec.model, report_.files.size() - 1, limits_left(), print_warning);
  }

  /// This is a second search, of the model with its branches marked. It shares the time limit of the first.
  BranchCoverage count_branches(const Spec& spec) const {
    std::set<std::string> used_defines;
    ir::LoadOptions loading = request_for(spec.paths, arguments_);
    loading.view.clear();
    loading.evaluator = codegen::evaluator_within(options_.limits);
    loading.used_defines = &used_defines;
    Budget budget(options_.limits);
    BranchCoverage coverage;
    const std::optional<std::string> limit = budget.attempt([&] {
      const testgen::CompiledMachine machine(loading, options_.limits, testgen::Cover::Branches);
      coverage = branch_coverage(*machine.plan({.cover = testgen::Cover::Branches}, budget));
    });
    return limit ? BranchCoverage{.why_unknown = limit} : coverage;
  }

  void write(std::ostream& out, const Destination& destination) const {
    if (destination.format == Format::Json) return write_json_report(out, report_, limits_left());
    if (destination.format == Format::Junit) return write_junit(out, report_);
    if (destination.format == Format::Sarif) return write_sarif(out, report_, VERVET_VERSION);
    if (destination.format == Format::Markdown) return write_markdown(out, report_);
    if (destination.format == Format::Mermaid) return write_mermaid(out, report_);
    if (destination.format == Format::Html) return write_html(out, report_, illustrations_, limits_left());
    if (destination.output.is_file()) return write_text(out, report_);
    write_summary(out, report_, standard_output_palette());
  }

  const Arguments& arguments_;
  const ModelCheck& check_one_;
  std::vector<Destination> destinations_;
  CheckOptions options_;
  std::vector<Spec> specs_;
  CheckReport report_;
  std::vector<Illustration> illustrations_;
  bool has_stopped_ = false;
};

int run_check(const Arguments& arguments) {
  return check_and_report(arguments, [&](const codegen::CompiledModel& system, CheckOptions options) {
    options.searches_ahead = true;
    return check_model(system, std::move(options), arguments);
  });
}

}  // namespace

int check_and_report(const Arguments& arguments, const ModelCheck& check_one) {
  return CheckRun(arguments, check_one).run();
}

Options check_report_options() {
  const std::vector formats{Format::Text,     Format::Json, Format::Junit,  Format::Sarif,
                            Format::Markdown, Format::Html, Format::Mermaid};
  return {format_option(formats, "the form of the report"),
          output_option(),
          {"report", report_files(formats), "write this report too; may be given again"}};
}

Command check_command() {
  return {
      "check",
      "FILE…",
      "visit every reachable state, and decide each property",
      {"vervet check specs/microwave.vet", "vervet check specs/microwave.vet -D BORROW_BUG=true --format json",
       "vervet check specs/ --report junit=vervet.xml --report html=vervet.html"},
      joined({check_report_options(),
              {{"view", text(&Arguments::view, "'EXPR, ...'"), "group the states in an html report's diagram by these"},
               {"cover", choice(&Arguments::cover, {{"branches", testgen::Cover::Branches}}),
                "also list the branches and the conditions of guards that no run reaches"}},
              search_options(),
              model_options()}),
      run_check};
}

}  // namespace vervet::cli
