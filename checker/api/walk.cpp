#include "api/audit.hpp"
#include "api/conversions.hpp"
#include "api/cover_options.hpp"
#include "report/suite.hpp"
#include "report/text.hpp"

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
               .budget = unhurried,
               .title = "a machine",
               .how_to_excuse = "if it is meant to be so, name it in the options' `excuse`",
               .cover = static_cast<testgen::Cover>(options.cover),
               .restart_cost = options.restart_cost} {}

  void plan(const testgen::Options& cover, Budget& budget) {
    constexpr size_t most_named = 1000;
    try {
      const testgen::Planner planner(system, cover, budget);
      error = planner.error();
      if (!error) plan_suite(planner, report, most_named);
      return;
    } catch (const Stopped&) {
      report.cut_short = budget.why_stopped();
    } catch (const std::bad_alloc&) {
      report.cut_short = budget.why_out_of_memory();
    }
    report.suite = {};
    report.covered = 0;
  }

  void write_error(std::ostream& out) const {
    write_evidence(out, system, {{"errors", {}, PropertyKind::Errors}, *error});
  }

  MachineSystem system;
  /// The limits are on planning. The suite may be written much later.
  Budget unhurried;
  SuiteReport report;
  std::optional<Violated> error;
  /// If the machine did not pass the audit, this stands in place of the walks.
  std::optional<Report> audit_report;
};

WalkSummary plan_walks(const MachineSpec& machine, const WalkOptions& options) {
  const auto planned = std::make_shared<PlannedWalks>(machine, options);
  planned->system.excuse(options.excuse);
  const testgen::Options cover = cover_options(planned->system, options);
  SuiteReport& report = planned->report;
  Budget budget(limits_from(options.limits));
  // The table outlives the budget, so it must let go of that however this function ends.
  planned->system.table().set_budget(&budget);
  const std::unique_ptr<InternTable, void (*)(InternTable*)> charged(
      &planned->system.table(), [](InternTable* table) { table->set_budget(nullptr); });
  const auto errors = search_with_audit(options.audit, machine, options.view, budget, [&] {
    as_library([&] { planned->plan(cover, budget); });
    return report.cut_short ? std::nullopt : std::optional<uint64_t>(report.goals);
  });
  if (errors) {
    report.suite = {};
    WalkSummary failed{planned->audit_report.emplace(report_on_audit(planned->system, *errors))};
    failed.planned = planned;
    return failed;
  }
  WalkSummary summary;
  summary.result = planned->error ? Result::Violated : result_from(report.result());
  summary.text =
      written_by([&](std::ostream& out) { planned->error ? planned->write_error(out) : write_summary(out, report); });
  summary.goals = report.goals;
  summary.covered = report.covered;
  summary.steps = report.suite.steps;
  summary.cost = report.suite.cost;
  summary.lower_bound = report.suite.lower_bound;
  summary.planned = planned;
  return summary;
}

void WalkSummary::write(std::ostream& out, Format format) const {
  if (const std::optional<Report>& audit = planned->audit_report) {
    out << (format == Format::Json ? audit->json + "\n" : audit->text);
    return;
  }
  if (planned->error) {
    return format == Format::Json ? write_json_error(out, planned->report, *planned->error->trace)
                                  : planned->write_error(out);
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
