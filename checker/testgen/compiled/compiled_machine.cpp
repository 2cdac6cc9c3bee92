// Declared goals can often be covered from a small part of the states, where flags and counters multiply those past any
// search. So a model with a control variable is planned in stages, by iterative deepening: first on ever more of the
// states near the start, and then with ever wider bounds if the imposed ones force restarts.
#include "testgen/compiled/compiled_machine.hpp"

#include <algorithm>
#include <utility>

#include "frontend/front_end.hpp"
#include "testgen/compiled/dead_actions.hpp"

namespace vervet::testgen {
namespace {

using SharedPlanner = std::shared_ptr<Planner>;

constexpr uint64_t few_states = 20'000;
constexpr uint64_t some_states = 200'000;
constexpr uint64_t many_states = 2'000'000;

std::unique_ptr<ir::Model> load_machine(const ir::LoadOptions& options, bool has_assumptions = true) {
  std::unique_ptr<ir::Model> model = frontend::load(options);
  if (!has_assumptions) ir::drop_assumptions(*model);
  ir::keep_only_the_machine(*model);
  return model;
}

bool has_no_restart_to_spare(const Suite& suite) { return suite.walks.size() <= 1 || suite.cost == suite.lower_bound; }

/// Whether every goal that is not impossible is within reach.
bool reaches_every_goal(const Planner& planner) {
  const auto is_settled = [](const UnreachedGoal& goal) { return goal.is_impossible || goal.is_excused; };
  return !planner.error() && !planner.cut_short() && std::ranges::all_of(planner.unreached(), is_settled);
}

class StagedPlanning {
 public:
  StagedPlanning(const codegen::CompiledModel& system, const ir::LoadOptions& loading, const Options& cover,
                 Budget& budget)
      : system_(system), loading_(loading), cover_(cover), budget_(budget) {}

  SharedPlanner run() && {
    const ir::Model& model = system_.model();
    const bool is_staged = has_declared_goals(cover_.cover);
    try {
      // Where a step can fail, an error further on would go unseen.
      if (is_staged && model.is_error_free && !budget_.limits().max_states) plan_near_the_start();
      if (!best_) {
        const auto whole = std::make_shared<Planner>(system_, cover_, budget_);
        best_ = whole;
        settle_hidden_goals(*whole);
        if (is_staged && !whole->error()) keep_if_better(std::exchange(best_, nullptr));
      }
      if (is_staged && loading_.may_merge_states && model.imposed_bound > 0) widen_bounds(*model.imposed_bound);
    } catch (const std::bad_alloc&) {
      // A whole suite is worth more than the hope of a cheaper one.
      if (!best_ && is_staged) plan_what_fits();
      if (!best_) throw;
    }
    return std::move(best_);
  }

 private:
  /// Leaves `best_` null where the states nearest to the start are not enough.
  void plan_near_the_start() {
    for (const uint64_t states : {few_states, some_states, many_states}) {
      const SharedPlanner planner = limited_planner({std::shared_ptr<void>(), &system_}, states);
      if (planner->error()) {
        best_ = planner;
        return;
      }
      states_that_fit_ = states;
      if (planner->hit_limit() && planner->cut_short()) continue;
      keep_if_better(planner);
      const Suite& suite = best_->whole_suite();
      if (!planner->hit_limit()) return;
      if (states == few_states ? suite.cost == suite.lower_bound : has_no_restart_to_spare(suite)) return;
    }
  }

  /// Covers the goals in as large a part of the model as the memory allows. Leaves `best_` null if none fits.
  void plan_what_fits() {
    for (const uint64_t states : {many_states, some_states, few_states}) {
      if (best_ || states > states_that_fit_) continue;
      try {
        const SharedPlanner planner = limited_planner({std::shared_ptr<void>(), &system_}, states);
        if (planner->hit_limit()) planner->set_why_limited(budget_.why_out_of_memory());
        if (planner->error()) {
          best_ = planner;
        } else {
          keep_if_better(planner);
        }
      } catch (const std::bad_alloc&) {
        continue;
      }
    }
  }

  /// Tries wider bounds, while the best suite so far has several walks and might be cheaper.
  void widen_bounds(int64_t bound) {
    constexpr int64_t growth = 4;
    constexpr int64_t most_growth = 256;
    if (!reaches_every_goal(*best_)) return;
    for (int64_t factor = growth; factor <= most_growth; factor *= growth) {
      if (has_no_restart_to_spare(best_->whole_suite())) return;
      ir::LoadOptions wider = loading_;
      wider.bound = bound * factor;
      const SharedPlanner planner = limited_planner(
          codegen::compile(load_machine(wider), codegen::Optimise::WhenItPays, &budget_.stop_flag()), some_states);
      if (!reaches_every_goal(*planner)) return;
      keep_if_better(planner);
      if (planner->hit_limit() || planner->saw_everything()) return;
    }
  }

  /// A planner that sees at most so many states, and keeps alive what it refers to.
  SharedPlanner limited_planner(std::shared_ptr<const System> system, uint64_t states) {
    struct Stage {
      Stage(std::shared_ptr<const System> model, const Options& cover, Limits limits)
          : system(std::move(model)), budget(std::move(limits)), planner(*system, cover, budget) {}

      std::shared_ptr<const System> system;
      Budget budget;
      Planner planner;
    };
    states = std::min(states, budget_.limits().max_states.value_or(states));
    const auto stage = std::make_shared<Stage>(std::move(system), cover_, limits_within(budget_, states));
    settle_hidden_goals(stage->planner);
    return {stage, &stage->planner};
  }

  LocalizedSystem& abstraction() {
    if (!abstraction_) abstraction_.emplace(load_machine(loading_), budget_.stop_flag());
    return *abstraction_;
  }

  /// A goal that only dead actions mark cannot lie in what the planner did not see.
  void settle_hidden_goals(Planner& planner) {
    if (planner.error() || !planner.cut_short() || planner.unreached().empty()) return;
    if (is_dead_.empty()) is_dead_ = prove_actions_dead(abstraction(), planner.enabled_actions(), budget_);
    planner.set_dead_actions(is_dead_);
  }

  /// Every walk is also a walk of the control flow alone, so a cover of that costs no more.
  uint64_t lower_bound_by_control_flow(const Planner& planner) {
    std::set<std::string> met;
    for (GoalId goal = 0; goal < planner.graph().goals; ++goal) {
      if (!planner.obstacle(goal)) met.insert(planner.describe(goal));
    }
    abstraction().follow({}, is_dead_);
    Budget limited(limits_within(budget_, many_states));
    const Planner control_flow(abstraction(), cover_, limited);
    if (control_flow.error() || !control_flow.saw_everything()) return 0;
    Coverage coverage(control_flow);
    for (GoalId goal = 0; goal < coverage.goals(); ++goal) {
      if (!met.contains(control_flow.describe(goal))) coverage.give_up(goal);
    }
    return control_flow.plan(coverage).lower_bound;
  }

  /// Keeps the cheaper suite, and the highest lower bound, which holds for the model itself.
  void keep_if_better(const SharedPlanner& planner) {
    const Suite& suite = planner->whole_suite();
    if (!best_ || suite.cost < best_->whole_suite().cost) best_ = planner;
    lower_bound_ = std::max(lower_bound_, suite.lower_bound);
    if (!planner->saw_everything() && lower_bound_ < suite.cost && !std::exchange(has_tried_control_flow_, true))
      lower_bound_ = std::max(lower_bound_, lower_bound_by_control_flow(*planner));
    best_->whole_suite().lower_bound = lower_bound_;
  }

  const codegen::CompiledModel& system_;
  const ir::LoadOptions& loading_;
  const Options& cover_;
  Budget& budget_;
  SharedPlanner best_;
  uint64_t lower_bound_ = 0;
  uint64_t states_that_fit_ = few_states;
  bool has_tried_control_flow_ = false;
  std::optional<LocalizedSystem> abstraction_;
  /// This is empty until the analysis of dead actions has run.
  std::vector<bool> is_dead_;
};

}  // namespace

CompiledMachine::CompiledMachine(ir::LoadOptions options, const Limits& limits, bool runs_scenarios)
    : options_(std::move(options)), finite_(codegen::compile_within(load_machine(options_, !runs_scenarios), limits)) {
  if (runs_scenarios) {
    whole_ = codegen::compile_within(frontend::load(options_), limits);
    scenarios_ = whole_->scenarios(limits.interrupt);
  }
  const ir::Model& model = finite_->model();
  if (options_.bound || (!model.imposed_bound && !model.has_merged_states)) return;
  ir::LoadOptions unbounded = options_;
  unbounded.bound = ir::largest_bound;
  unbounded.may_merge_states = false;
  exact_ = codegen::compile_within(load_machine(unbounded), limits);
}

SharedPlanner CompiledMachine::plan(const Options& cover, Budget& budget) const {
  if (finite_->model().control == nullptr) return std::make_shared<Planner>(*finite_, cover, budget);
  return StagedPlanning(*finite_, options_, cover, budget).run();
}

}  // namespace vervet::testgen
