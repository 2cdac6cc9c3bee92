#include "cli/drawn_planning.hpp"

#include <algorithm>

#include "cli/loading.hpp"
#include "cli/walking.hpp"
#include "frontend/graphwalker/load.hpp"

namespace vervet::cli {
namespace {

using SharedPlanner = std::shared_ptr<testgen::Planner>;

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

/// A planner that sees at most so many states, and keeps alive what it refers to.
SharedPlanner trial_planner(std::shared_ptr<const System> system, const testgen::Options& options, const Budget& budget,
                            uint64_t states) {
  struct Trial {
    Trial(std::shared_ptr<const System> model, const testgen::Options& options, Limits limits)
        : system(std::move(model)), budget(std::move(limits)), planner(*system, options, budget) {}

    std::shared_ptr<const System> system;
    Budget budget;
    testgen::Planner planner;
  };
  const auto trial = std::make_shared<Trial>(std::move(system), options, limits_within(budget, states));
  return {trial, &trial->planner};
}

bool has_no_restart_to_spare(const testgen::Suite& suite) {
  return suite.walks.size() <= 1 || suite.cost == suite.lower_bound;
}

bool covers_everything(const testgen::Planner& planner) {
  if (planner.error() || planner.cut_short()) return false;
  for (testgen::GoalId goal = 0; goal < planner.course().goals; ++goal) {
    if (planner.obstacle(goal)) return false;
  }
  return true;
}

/// Keeps the cheaper suite and the higher bound, which holds for the drawing itself.
void keep_the_better(SharedPlanner& best, const SharedPlanner& other) {
  if (!best) best = other;
  const uint64_t lower_bound = std::max(best->whole_suite().lower_bound, other->whole_suite().lower_bound);
  if (other->whole_suite().cost < best->whole_suite().cost) best = other;
  best->whole_suite().lower_bound = lower_bound;
}

/// Leaves `best` null where the states nearest to the start are not enough.
void plan_near_the_start(SharedPlanner& best, const System& system, const testgen::Options& options,
                         const Budget& budget) {
  for (const uint64_t states : {few_states, some_states, many_states}) {
    const SharedPlanner planner = trial_planner({std::shared_ptr<void>(), &system}, options, budget, states);
    if (planner->error() || !planner->hit_limit()) {
      best = planner;
      return;
    }
    if (planner->cut_short()) continue;
    keep_the_better(best, planner);
    const testgen::Suite& suite = best->whole_suite();
    if (states == few_states ? suite.cost == suite.lower_bound : has_no_restart_to_spare(suite)) return;
  }
}

/// Tries wider bounds, while the best suite so far has several walks and might be cheaper.
void spare_restarts(SharedPlanner& best, int64_t bound, const Arguments& arguments, const testgen::Options& options,
                    const Budget& budget) {
  constexpr int64_t growth = 4;
  constexpr int64_t most_growth = 256;
  if (!covers_everything(*best)) return;
  for (int64_t factor = growth; factor <= most_growth && !has_no_restart_to_spare(best->whole_suite());
       factor *= growth) {
    const SharedPlanner wider =
        trial_planner(load_bounded_drawing(arguments, bound * factor, true), options, budget, some_states);
    if (!covers_everything(*wider)) break;
    keep_the_better(best, wider);
    if (wider->hit_limit() || wider->saw_everything()) break;
  }
}

}  // namespace

SharedPlanner choose_planner(const codegen::NativeSystem& system, const Arguments& arguments,
                             const testgen::Options& options, Budget& budget) {
  const graphwalker::Drawing* drawing = graphwalker::drawing_of(system.model());
  const bool covers_elements = drawing != nullptr && testgen::counts_no_states(options.cover);
  SharedPlanner planner;
  try {
    // Where a script can fail, an error further on would go unseen.
    if (covers_elements && !drawing->may_fail && !arguments.max_states)
      plan_near_the_start(planner, system, options, budget);
    if (!planner) planner = std::make_shared<testgen::Planner>(system, options, budget);
    if (covers_elements && may_cap_counters(arguments) && drawing->widest_bound > 0)
      spare_restarts(planner, drawing->widest_bound, arguments, options, budget);
  } catch (const std::bad_alloc&) {
    // A whole suite is worth more than the hope of a cheaper one.
    if (!planner) throw;
  }
  return planner;
}

}  // namespace vervet::cli
