// Plans walks that cover a machine, with the planner of `vervet walk`.
#include "api/audit.hpp"
#include "api/conversions.hpp"
#include "api/cover_options.hpp"
#include "report/suite.hpp"

namespace vervet::api::detail {
namespace {

class ViewProjection final : public Projection {
 public:
  ViewProjection(const MachineSystem& system, View view) : system_(system), view_(std::move(view)) {}

  size_t words() const override { return words_for(view_.image->bits); }

  std::optional<Fault> project(const Word* state, Word* image, const std::atomic<bool>* /*stop*/) const override {
    try {
      view_.pack(system_.load(state)[0], system_.table(), image);
      return std::nullopt;
    } catch (...) {
      return current_fault({});
    }
  }

  Value show(const Word* image) const override {
    Value shown;
    view_.image->show(UnpackedValues(*view_.image, system_.table(), image)[0], shown);
    return as_record(std::move(shown));
  }

 private:
  const MachineSystem& system_;
  View view_;
};

}  // namespace

testgen::Options cover_options(const MachineSystem& system, const WalkOptions& options) {
  if (options.restart_cost > testgen::most_restart_cost) throw Misuse("restart_cost is at most 1,000,000,000");
  testgen::Options planned{.cover = static_cast<testgen::Cover>(options.cover),
                           .restart_cost = options.restart_cost,
                           .max_length = options.max_length};
  if (!options.view.pack) return planned;
  if (options.view.state != &system.state_type()) throw Misuse("the view is of another type of state");
  if (options.cover == Cover::Actions || options.cover == Cover::Pairwise) {
    throw Misuse("a view is for covers of states, transitions and pairs: no other looks at states");
  }
  planned.view = std::make_shared<ViewProjection>(system, options.view);
  return planned;
}

struct PlannedWalks {
  PlannedWalks(const MachineSpec& machine, const WalkOptions& options)
      : system(machine, false, nullptr),
        report{.system = system,
               .budget = no_limits,
               .title = "a machine",
               .how_to_excuse = "if that is meant, name it in the option 'excuse'",
               .cover = static_cast<testgen::Cover>(options.cover),
               .restart_cost = options.restart_cost} {
    system.excuse(options.excuse);
    report.conditions = conditions_of(options.view, options.excuse);
  }

  /// Returns the number of goals, as a measure of the search's size, unless an error or a limit cut it short.
  std::optional<uint64_t> plan(const testgen::Options& cover, Budget& budget) {
    constexpr size_t most_named = 1000;
    bool was_cut_short = false;
    const std::optional<std::string> limit = budget.attempt([&] {
      const testgen::Planner planner(system, cover, budget);
      was_cut_short = planner.error() || planner.cut_short();
      if (planner.error()) return fail_with(*planner.error());
      plan_suite(planner, report, most_named);
    });
    if (!limit) return was_cut_short ? std::nullopt : std::optional(report.goals);
    report.cut_short = limit;
    report.suite = {};
    report.covered = 0;
    return std::nullopt;
  }

  void fail_with(const Violated& error) {
    failure = report_on_errors(system, {system.signature().errors, error});
    if (error.trace)
      failure->json = written_by([&](std::ostream& out) { write_json_error(out, report, *error.trace); });
  }

  MachineSystem system;
  /// The user's limits apply only to planning, since the suite may be written much later.
  Budget no_limits;
  SuiteReport report;
  /// If the machine has an error or did not pass the audit, this report takes the place of the walks.
  std::optional<Report> failure;
};

WalkSummary plan_walks(const MachineSpec& machine, const WalkOptions& options) {
  // The budget is declared first, so that it outlives the table of states if planning throws.
  Budget budget(limits_from(options.limits));
  const auto planned = std::make_shared<PlannedWalks>(machine, options);
  const testgen::Options cover = cover_options(planned->system, options);
  planned->system.table().set_budget(&budget);
  const auto search = [&] { return as_library([&] { return planned->plan(cover, budget); }); };
  if (const auto errors = search_with_audit(options.audit, machine, options.view, budget, search)) {
    planned->failure = report_on_errors(planned->system, *errors);
    planned->failure->json += '\n';
    planned->report.suite = {};
    planned->report.covered = 0;
  }
  planned->system.table().set_budget(nullptr);

  const SuiteReport& report = planned->report;
  WalkSummary summary;
  summary.result = planned->failure ? planned->failure->result : result_from(report.result());
  summary.text =
      planned->failure ? planned->failure->text : written_by([&](std::ostream& out) { write_summary(out, report); });
  summary.goals = report.goals;
  summary.covered = report.covered;
  summary.steps = report.suite.steps;
  summary.cost = report.suite.cost;
  summary.lower_bound = report.suite.lower_bound;
  summary.planned = planned;
  return summary;
}

void WalkSummary::write(std::ostream& out, Format format) const {
  if (const std::optional<Report>& failure = planned->failure) {
    out << (format == Format::Json ? failure->json : failure->text);
    return;
  }
  switch (format) {
    case Format::Text: return write_text(out, planned->report);
    case Format::Json: return write_json(out, planned->report);
    case Format::Markdown: return write_checklist(out, planned->report);
  }
}

void list_walks(const PlannedWalks& planned, const RunSink& sink) {
  size_t run = 0;
  for (const testgen::Walk& steps : planned.report.suite.walks) {
    planned.system.send(steps, run++, sink);
  }
}

}  // namespace vervet::api::detail
