#include <fmt/core.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/output.hpp"
#include "cli/walking.hpp"
#include "ir/generated_types.hpp"
#include "report/commands/harness_steps.hpp"
#include "report/suite.hpp"
#include "report/text.hpp"
#include "support/file_guard.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "testgen/declared_goals.hpp"
#include "testing/model_file/kept_suite.hpp"
#include "testing/model_file/machine.hpp"

namespace vervet::cli {
namespace {

std::string_view how_to_excuse(const ModelSignature& signature) {
  if (!testgen::has_vertices(signature)) return "if that is meant, name it with --excuse";
  return "if that is meant, name it with --excuse; if test code sets a guard's variable, say so with testSets";
}

class WalkCommand {
 public:
  explicit WalkCommand(const Arguments& arguments)
      : arguments_(arguments),
        format_(arguments.format),
        machine_(model_file::load_machine(arguments, limits_from(arguments), print_warning)),
        options_(choose_options()),
        budget_(limits_from(arguments)),
        report_{.system = machine_.exact(),
                .budget = budget_,
                .title = std::filesystem::path(arguments.files[0]).filename().string(),
                .conditions = conditions_of(arguments),
                .how_to_excuse = how_to_excuse(machine_.exact().signature()),
                .cover = options_.cover,
                .restart_cost = options_.restart_cost,
                .seed = arguments.seed.value_or(fresh_seed()),
                .allows_forbidden_steps = format_ != Format::Doctest},
        output_(output_after_reading()) {}

  int run() {
    if (format_ == Format::Fixture) {
      output_.write([&](std::ostream& out) {
        if (const std::string line = conditions_line(report_.conditions); !line.empty()) out << "// " << line << '\n';
        write_fixture(out, report_);
      });
      return 0;
    }
    try {
      if (options_.cover == testgen::Cover::Scenarios) {
        list_scenarios(machine_.scenarios(), report_);
      } else {
        const std::shared_ptr<const testgen::Planner> planner = machine_.plan(options_, budget_);
        if (planner->error()) return show_error(*planner->error()->trace);
        constexpr size_t most_named_in_text = 100;
        plan_suite(*planner, report_, format_ == Format::Json ? SIZE_MAX : most_named_in_text);
      }
      write_suite();
      return exit_code(report_.result());
    } catch (const Stopped&) {
      return give_up(budget_.why_stopped());
    } catch (const std::bad_alloc&) {
      return give_up(budget_.why_out_of_memory());
    }
  }

 private:
  /// A suite may replace the one whose walks it keeps, so that is read before the output is claimed.
  Output output_after_reading() {
    if (!arguments_.keep) return Output(arguments_);
    report_.drawn = ConcreteValues(report_.seed, ir::generated_types(machine_.exact().model()));
    report_.seed = model_file::keep_walks(arguments_, machine_.exact(), report_.allows_forbidden_steps, options_,
                                          report_.drawn, budget_, print_warning)
                       .value_or(report_.seed);
    if (format_ == Format::Json) allow_rewriting(*arguments_.keep);
    return Output(arguments_);
  }

  bool is_for_a_harness() const { return format_ == Format::GraphWalker || format_ == Format::AltWalker; }

  testgen::Options choose_options() const {
    testgen::Options options = model_file::cover_options(machine_, arguments_, testgen::Cover::States);
    if (format_ == Format::Doctest && options.cover == testgen::Cover::Refusals)
      throw InputError("a doctest has no forbidden steps", "use 'vervet test --cover refusals'");
    for (const ActionInfo& action : machine_.exact().signature().actions) {
      if (format_ != Format::Doctest || action.outcomes == 1) continue;
      throw InputError(action.where,
                       fmt::format("'{}' chooses, and a doctest expects one result of each step", action.name),
                       "use 'vervet test', which accepts any outcome, or make the choice a parameter");
    }
    if (!is_for_a_harness()) return options;
    if (!machine_.exact().model().elements_along)
      throw InputError(
          fmt::format("--format {} is for GraphWalker drawings, and this model is none", to_string(format_)));
    // Those formats have no restart.
    if (!arguments_.restart_cost) options.restart_cost = testgen::most_restart_cost;
    return options;
  }

  void write_suite_to(std::ostream& out) const {
    const Palette palette = output_.is_file() ? Palette{} : standard_output_palette();
    if (format_ == Format::Text) write_text(out, report_, palette);
    if (format_ == Format::Summary) write_summary(out, report_, palette);
    if (format_ == Format::Json) write_json(out, report_);
    if (format_ == Format::Markdown) write_checklist(out, report_);
    if (format_ == Format::Doctest) write_doctest(out, report_);
  }

  void write_suite() {
    budget_.report_activity("writing");
    has_begun_ = true;
    if (is_for_a_harness()) {
      write_for_a_harness();
    } else {
      output_.write([&](std::ostream& out) { write_suite_to(out); });
    }
    if (output_.is_file() || (format_ != Format::Text && format_ != Format::Summary && format_ != Format::Json)) {
      tell([&](std::ostream& out, Palette palette) { write_summary(out, report_, palette); });
    }
  }

  /// Several walks go to steps-1.json, steps-2.json and so on, in place of steps.json.
  void write_for_a_harness() const {
    const std::vector<testgen::Walk>& walks = report_.suite.walks;
    const auto write = [&](const Output& output, size_t index) {
      const codegen::CompiledModel& system = machine_.exact();
      std::vector<VisitedElement> elements;
      if (!walks.empty()) elements = system.model().elements_along(system.signature(), walks[index]);
      output.write([&](std::ostream& out) {
        (format_ == Format::AltWalker ? write_altwalker : write_graphwalker)(out, elements);
      });
    };
    if (walks.size() <= 1) return write(output_, 0);
    if (!output_.is_file()) {
      throw InputError(
          fmt::format("this cover takes {} walks, and --format {} has no restart", walks.size(), to_string(format_)),
          "with --output steps.json they go to steps-1.json, steps-2.json and so on");
    }
    const std::filesystem::path given = *arguments_.output;
    std::vector<std::string> paths;
    std::vector<Output> outputs;
    for (size_t number = 1; number <= walks.size(); ++number) {
      const std::string name = fmt::format("{}-{:0{}}{}", given.stem().string(), number,
                                           std::to_string(walks.size()).size(), given.extension().string());
      paths.push_back((given.parent_path() / name).string());
      outputs.emplace_back(paths.back());
    }
    for (size_t index = 0; index < walks.size(); ++index) {
      budget_.throw_if_stopped();
      write(outputs[index], index);
    }
    tell([&](std::ostream& out, Palette) {
      out << "no one walk does it, so each has a file: " << printable(in_words(paths)) << '\n';
    });
  }

  /// For people: on standard output, unless that is where a suite for a program goes.
  void tell(const std::function<void(std::ostream&, Palette)>& write) const {
    clear_progress();
    if (!output_.is_file() && format_ != Format::Text && format_ != Format::Summary) return write(std::cerr, {});
    write(std::cout, standard_output_palette());
    flush_standard_output();
  }

  /// A suite that is already in the output file stays there.
  int show_error(const Trace& found) const {
    const Violated error{{Trace::replay(report_.system, found.steps())}};
    if (format_ == Format::Json && !output_.is_file()) {
      output_.write([&](std::ostream& out) { write_json_error(out, report_, *error.trace); });
    } else {
      tell([&](std::ostream& out, Palette palette) {
        write_evidence(out, report_.system, {{"errors", {}, PropertyKind::Errors}, error}, palette);
        write_conditions(out, report_.conditions);
        out << palette.as(Result::Violated, "violated") << ": the model has an error, so it gets no suite\n";
      });
    }
    return exit_code(Result::Violated);
  }

  int give_up(const std::string& why) {
    if (format_ == Format::Json && !output_.is_file() && !has_begun_) {
      report_.suite = {};
      report_.covered = 0;
      report_.missed.clear();
      report_.cut_short = why;
      output_.write([&](std::ostream& out) { write_json(out, report_); });
    }
    tell([&](std::ostream& out, Palette palette) {
      write_conditions(out, report_.conditions);
      out << palette.as(Result::Incomplete, "incomplete") << ": " << why << " before the suite was whole\n";
    });
    return exit_code(Result::Incomplete);
  }

  const Arguments& arguments_;
  Format format_;
  testgen::CompiledMachine machine_;
  testgen::Options options_;
  Budget budget_;
  SuiteReport report_;
  Output output_;
  bool has_begun_ = false;
};

}  // namespace

Command walk_command() {
  const Options own{excuse_option(),
                    {"seed", seed_number(false), "the seed for the values of 'as' types (default: a random seed)"},
                    format_option({Format::Text, Format::Json, Format::Markdown, Format::Doctest, Format::Fixture,
                                   Format::Summary, Format::GraphWalker, Format::AltWalker},
                                  "the form of the suite"),
                    output_option()};
  return {"walk",
          "FILE…",
          "plan the shortest test sequences that cover the model",
          {"vervet walk models/lock.vet --cover transitions",
           "vervet walk models/microwave.vet --view 'mode, door_open' --cover transitions --format markdown"},
          joined({walk_options(), own, limit_options(), model_options()}),
          [](const Arguments& arguments) { return WalkCommand(arguments).run(); }};
}

}  // namespace vervet::cli
