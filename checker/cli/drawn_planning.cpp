#include "cli/drawn_planning.hpp"

#include <algorithm>

#include "cli/drawn_walks.hpp"
#include "cli/loading.hpp"

namespace vervet::cli {
namespace {

constexpr uint64_t few_states = 20'000;
constexpr uint64_t some_states = 200'000;
constexpr uint64_t many_states = 2'000'000;

/// What is left of the budget, for a search of at most so many states.
Limits limits_within(const Budget& budget, uint64_t states) {
  Limits limits = budget.limits();
  limits.max_states = std::min(states, limits.max_states.value_or(states));
  if (limits.timeout_seconds) *limits.timeout_seconds -= budget.seconds();
  limits.on_progress = nullptr;
  return limits;
}

bool has_no_restart_to_spare(const walk::Suite& suite) {
  return suite.walks.size() <= 1 || suite.cost == suite.lower_bound;
}

}  // namespace

void plan_drawn_suite(const graphwalker::Drawing& drawing, const walk::Planner& planner, SuiteReport& report,
                      size_t most_named) {
  report.missed.clear();
  plan_suite(planner, report, most_named);
  report.impossible = list_impossible(drawing, planner, report.cover);
  for (NamedGoal& goal : list_hidden(drawing, planner)) {
    report.missed.push_back(std::move(goal));
    ++report.goals;
  }
}

bool plan_near_the_start(const graphwalker::Drawing& drawing, const System& system, const walk::Options& options,
                         SuiteReport& report) {
  for (const uint64_t states : {few_states, some_states, many_states}) {
    Budget trial(limits_within(report.budget, states));
    const walk::Planner planner(system, options, trial);
    if (planner.error()) return false;
    if (planner.hit_limit() && planner.cut_short()) continue;
    plan_drawn_suite(drawing, planner, report, SIZE_MAX);
    const walk::Suite& suite = report.suite;
    if (!planner.hit_limit() || states == many_states) return true;
    if (states == few_states ? suite.cost == suite.lower_bound : has_no_restart_to_spare(suite)) return true;
  }
  return false;
}

void spare_restarts(const graphwalker::Drawing& drawing, const Arguments& arguments, const walk::Options& options,
                    SuiteReport& report) {
  constexpr int64_t growth = 4;
  constexpr int64_t most_growth = 256;
  if (drawing.widest_bound == 0 || report.result() != Result::Holds) return;
  for (int64_t factor = growth; factor <= most_growth && !has_no_restart_to_spare(report.suite); factor *= growth) {
    const auto system = load_bounded_drawing(arguments, drawing.widest_bound * factor, true);
    Budget trial(limits_within(report.budget, some_states));
    const walk::Planner planner(*system, options, trial);
    if (planner.error() || planner.cut_short()) return;
    walk::Coverage coverage(planner);
    walk::Suite suite = planner.plan(coverage);
    planner.replay(suite, coverage);
    const uint64_t lower_bound = std::max(suite.lower_bound, report.suite.lower_bound);
    if (coverage.covered() != report.covered) return;
    if (suite.cost < report.suite.cost) report.suite = std::move(suite);
    report.suite.lower_bound = lower_bound;
    if (planner.hit_limit() || planner.saw_everything()) return;
  }
}

}  // namespace vervet::cli
