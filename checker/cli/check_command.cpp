#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "cli/checking.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/illustrating.hpp"
#include "cli/loading.hpp"
#include "cli/reporting.hpp"
#include "cli/spec_files.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

struct Report {
  Format format;
  Output output;
};

/// Text goes to standard output unless another report does.
std::vector<Report> reports_from(const Arguments& arguments) {
  std::vector<Report> reports{{arguments.format, Output(arguments)}};
  for (const auto& [format, path] : arguments.reports) reports.push_back({format, Output(path)});
  const auto printed = std::ranges::count_if(reports, [](const Report& report) { return !report.output.is_file(); });
  if (printed > 1) throw InputError(Location{"-"}, "two reports would be written here");
  if (printed == 0) reports.push_back({Format::Text, Output(std::nullopt)});
  // A closed pipe must not cost the files.
  std::ranges::partition(reports, [](const Report& report) { return report.output.is_file(); });
  return reports;
}

CheckResult not_checked(const ir::Model& model, const CheckOptions& options, const std::string& why) {
  CheckResult result{.cut_short = why};
  for (const std::string& name : properties_among(options.only, model)) {
    const auto own =
        std::ranges::find(model.properties, name, [](const ir::Property& one) { return one.heading.name; });
    const PropertyHeading built_in{name, {}, name == "errors" ? PropertyKind::Errors : PropertyKind::Deadlock};
    if (name != "deadlock" || options.deadlock)
      result.properties.push_back({own != model.properties.end() ? own->heading : built_in, Incomplete{why}});
  }
  return result;
}

class CheckRun {
 public:
  explicit CheckRun(const Arguments& arguments)
      : arguments_(arguments),
        reports_(reports_from(arguments)),
        options_(check_options(arguments)),
        specs_(find_specs(arguments.files)),
        is_batch_(specs_.size() > 1 || std::ranges::any_of(arguments.files, is_folder)),
        prints_text_(reports_.back().format == Format::Text) {
    if (specs_.empty()) throw InputError("no model is named", "give a folder, or a .vet, .m, .json or .graphml file");
    if (arguments.view && !wants(Format::Html)) throw InputError("--view only folds the diagram of an html report");
  }

  int run() {
    load_specs(specs_, arguments_);
    for (const Report& report : reports_) report.output.refuse_input();
    for (Spec& spec : specs_) check_spec(spec);
    // One file that cannot be written must not cost the other reports.
    ErrorLog failures;
    for (const Report& report : reports_)
      failures.attempt([&] { report.output.write([&](std::ostream& out) { write(out, report); }); });
    failures.throw_if_failed();
    return exit_code(files_);
  }

 private:
  bool wants(Format format) const { return std::ranges::count(reports_, format, &Report::format) > 0; }

  void check_spec(Spec& spec) {
    CheckedFile& file =
        files_.emplace_back(CheckedFile{.path = join(spec.paths), .errors = spec.errors, .skipped = spec.skipped});
    illustrations_.emplace_back();
    try {
      if (file.has_result()) check_file(file, spec);
    } catch (const InputError& error) {
      file.errors = error.diagnostics();
    } catch (const Stopped&) {
      give_up_on(file, spec, "it was stopped before there was a result");
    } catch (const std::bad_alloc&) {
      give_up_on(file, spec, "out of memory");
    }
    if (file.errors.empty()) return;
    if (!is_batch_) throw InputError(file.errors);
    print_errors(InputError(file.errors));
  }

  /// Called while handling an exception, which ends the command unless there are other files to report on.
  void give_up_on(CheckedFile& file, const Spec& spec, const std::string& why) const {
    if (!is_batch_ || file.system == nullptr) throw;
    if (file.result.properties.empty()) file.result = not_checked(*spec.model, options_, why);
  }

  void check_file(CheckedFile& file, const Spec& spec) {
    const std::shared_ptr<codegen::NativeSystem> system = codegen::compile(spec.model);
    file.system = system;
    if (is_batch_ && (*options_.limits.interrupt || has_stopped_)) {
      file.result =
          not_checked(*spec.model, options_, has_stopped_ ? "the check stopped at the first violation" : "interrupted");
      return;
    }
    CheckOptions options = options_;
    if (!options.only.empty()) options.only = properties_among(options.only, *spec.model);
    if (prints_text_) {
      options.on_violation = [&](const PropertyResult& property) {
        clear_progress();
        write_violation(std::cout, file, property, standard_output_palette());
        std::cout.flush();
      };
    }
    file.result = check_model(*system, options, arguments_);
    has_stopped_ = options.fail_fast && file.result.result() == Result::Violated;
    if (wants(Format::Html))
      illustrations_.back() = illustrate(*system, *spec.model, files_.size() - 1, options_.limits);
  }

  /// Among several files, `deadlock` and what is imported must say which file they failed in.
  void write_violation(std::ostream& out, const CheckedFile& file, const PropertyResult& property,
                       Palette palette) const {
    if (is_batch_ && property.heading.where.file != file.path) out << palette.dim("in " + printable(file.path)) << '\n';
    write_evidence(out, *file.system, property, palette);
  }

  void write_as_text(std::ostream& out, bool is_printed) const {
    const Palette palette = is_printed ? standard_output_palette() : Palette{};
    for (const CheckedFile& file : files_) {
      for (size_t i = 0; !is_printed && i < file.errors.size(); ++i) write_diagnostic(out, file.errors[i], "error");
      for (const PropertyResult& property : file.result.properties) {
        if (!is_printed && is_surprise(property)) write_violation(out, file, property, palette);
      }
    }
    if (is_batch_) return write_table(out, files_, palette);
    write_summary(out, *files_[0].system, files_[0].result, palette);
  }

  void write(std::ostream& out, const Report& report) const {
    if (report.format == Format::Text) return write_as_text(out, !report.output.is_file());
    if (report.format == Format::Junit) return write_junit(out, files_);
    if (report.format == Format::Sarif) return write_sarif(out, files_, VERVET_VERSION);
    if (report.format == Format::Markdown) return write_markdown(out, files_);
    if (report.format == Format::Html) return write_html(out, files_, illustrations_);
    if (is_batch_) return write_json(out, files_);
    write_json(out, *files_[0].system, files_[0].result);
    out << '\n';
  }

  const Arguments& arguments_;
  std::vector<Report> reports_;
  CheckOptions options_;
  std::vector<Spec> specs_;
  /// Whether the reports are about a list of files, even if that has only one.
  bool is_batch_;
  bool prints_text_;
  bool has_stopped_ = false;
  std::vector<CheckedFile> files_;
  std::vector<Illustration> illustrations_;
};

}  // namespace

Command check_command() {
  const std::vector formats{Format::Text, Format::Json, Format::Junit, Format::Sarif, Format::Markdown, Format::Html};
  return {"check",
          "FILE…",
          "visit every reachable state, and decide each property",
          {"vervet check specs/microwave.vet", "vervet check specs/microwave.vet -D BORROW_BUG=true --format json",
           "vervet check specs/ --report junit=vervet.xml --report html=vervet.html"},
          joined({{format_option(formats, "the form of the report"),
                   output_option(),
                   {"report", report_files(formats), "write this report too; may be given again"},
                   {"view", text(&Arguments::view, "'EXPR, ...'"), "fold the diagram of an html report by these"}},
                  search_options(),
                  model_options()}),
          [](const Arguments& arguments) { return CheckRun(arguments).run(); }};
}

}  // namespace vervet::cli
