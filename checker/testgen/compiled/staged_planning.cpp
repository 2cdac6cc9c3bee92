#include "testgen/compiled/staged_planning.hpp"

#include <algorithm>
#include <utility>

#include "frontend/front_end.hpp"
#include "search/search.hpp"
#include "testgen/compiled/branch_goals.hpp"
#include "testgen/compiled/dead_actions.hpp"
#include "testgen/compiled/guard_conditions.hpp"
#include "testgen/compiled/relaxation.hpp"
#include "testgen/guided_search.hpp"

namespace vervet::testgen {
namespace {

constexpr uint64_t few_states = 20'000;
constexpr uint64_t some_states = 200'000;
constexpr uint64_t many_states = 2'000'000;
constexpr uint64_t little_patience = 5'000'000;
constexpr uint64_t much_patience = 300'000'000;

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
    if (cover_.mutants) return plan_for_mutants();
    const bool is_staged = has_declared_goals(cover_.cover);
    try {
      if (is_staged && !budget_.limits().max_states) {
        // Where a step can fail, an error further on would go unseen, so the search goes as far as it can afford.
        if (model.is_error_free && model.control != nullptr) {
          plan_near_the_start();
        } else if (!cover_.may_leave_the_plan && is_large()) {
          plan_with_guidance();
        }
      }
      if (!best_) {
        const auto whole = std::make_shared<Planner>(system_, cover_, budget_);
        best_ = whole;
        settle_hidden_goals(*whole);
        if (is_staged && model.control != nullptr && !whole->error()) keep_if_better(std::exchange(best_, nullptr));
      }
      if (is_staged && loading_.may_merge_states && model.imposed_bound > 0) widen_bounds(*model.imposed_bound);
    } catch (const std::bad_alloc&) {
      // A whole suite is worth more than the hope of a cheaper one.
      if (!best_ && is_complete(guided_)) best_ = guided_;
      if (!best_ && is_staged && model.control != nullptr) plan_what_fits();
      if (!best_) throw;
    }
    return std::move(best_);
  }

 private:
  /// No guard says where a mutant differs, so this only looks further from the start while some are left.
  SharedPlanner plan_for_mutants() {
    if (budget_.limits().max_states) return std::make_shared<Planner>(system_, cover_, budget_);
    SharedPlanner planner = nearest_planner(some_states);
    if (!planner->hit_limit() || is_complete(planner)) return planner;
    planner.reset();
    return nearest_planner(many_states);
  }

  /// Leaves `best_` null where the states nearest to the start are not enough.
  void plan_near_the_start() {
    for (const uint64_t states : {few_states, some_states, many_states}) {
      const SharedPlanner planner = nearest_planner(states);
      if (planner->error()) {
        best_ = planner;
        return;
      }
      states_that_fit_ = states;
      // Kept walks may go beyond the nearest states, and the guided search takes theirs in.
      if (planner->hit_limit() && (planner->cut_short() || (cover_.kept && !cover_.may_leave_the_plan))) {
        if (cover_.may_leave_the_plan || states == few_states) continue;
        if (!is_complete(guided_) && states == some_states) guide(much_patience, planner.get());
        if (!is_complete(guided_) && states == some_states) continue;
        return finish_with_guidance(planner.get());
      }
      keep_if_better(planner);
      const Suite& suite = best_->whole_suite();
      if (!planner->hit_limit()) return;
      if (states == few_states ? suite.cost == suite.lower_bound : has_no_restart_to_spare(suite)) return;
    }
  }

  bool is_large() {
    Budget limited(limits_within(budget_, many_states));
    const bool hit_limit = explore(system_, {.fail_fast = true, .traces = false}, limited).hit_limit;
    budget_.throw_if_stopped();
    return hit_limit;
  }

  /// Whether no search of more states would change the result.
  static bool is_complete(const SharedPlanner& planner) {
    return planner && (planner->error() || !planner->cut_short());
  }

  /// `nearest` may have seen the states near the start, and then lends its ways to the goals there.
  void guide(uint64_t patience, const Planner* nearest) {
    const DeclaredGoals declared = declared_goals(system_.signature(), cover_.cover);
    if (!relaxed_) relaxed_ = relax(system_, declared, budget_);
    Guidance guidance{.declared = declared, .relaxed = *relaxed_, .is_dead = is_dead_, .patience = patience};
    for (const EdgeId edge : nearest != nullptr ? nearest->graph().nearest_edges() : Tour()) {
      if (edge == none || !nearest->graph().is_usable(edge)) continue;
      Tour tour;
      nearest->graph().append_walk_to(edge, tour);
      Walk& walk = guidance.spare_walks.emplace_back();
      for (const EdgeId taken : tour) walk.push_back(nearest->graph().step[taken]);
    }
    Options options = cover_;
    options.part = std::make_shared<Part>(search_for_goals(system_, cover_, guidance, budget_));
    guided_ = std::make_shared<Planner>(system_, std::move(options), budget_);
    if (!guided_->error() && !is_dead_.empty()) guided_->set_dead_actions(is_dead_);
  }

  void finish_with_guidance(const Planner* nearest) {
    if (!is_complete(guided_)) guide(much_patience, nearest);
    if (guided_->error()) {
      best_ = guided_;
    } else {
      keep_if_better(guided_);
    }
  }

  void plan_with_guidance() {
    guide(little_patience, nullptr);
    settle_hidden_goals(*guided_);
    const SharedPlanner nearest = is_complete(guided_) ? nullptr : nearest_planner(some_states);
    finish_with_guidance(nearest.get());
  }

  /// Covers the goals in as large a part of the model as the memory allows. Leaves `best_` null if none fits.
  void plan_what_fits() {
    for (const uint64_t states : {many_states, some_states, few_states}) {
      if (best_ || states > states_that_fit_) continue;
      try {
        const SharedPlanner planner = nearest_planner(states);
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
          codegen::compile(load_machine(wider, cover_.cover), codegen::Optimise::WhenItPays, &budget_.stop_flag()),
          some_states);
      if (!reaches_every_goal(*planner)) return;
      keep_if_better(planner);
      if (planner->hit_limit() || planner->saw_everything()) return;
    }
  }

  SharedPlanner nearest_planner(uint64_t states) {
    return limited_planner({std::shared_ptr<void>(), &system_}, states);
  }

  /// A planner that sees at most so many states, and keeps alive what it refers to.
  SharedPlanner limited_planner(std::shared_ptr<const System> system, uint64_t states) {
    struct Stage {
      Stage(std::shared_ptr<const System> model, const Options& cover, Budget& whole, uint64_t most_states)
          : system(std::move(model)), budget(limits_of(whole, most_states)), planner(*system, cover, budget) {
        is_exploring = false;
        whole.report_activity("planning");
      }

      /// The progress line is about this stage only while it explores.
      Limits limits_of(Budget& whole, uint64_t most_states) {
        Limits limits = limits_within(whole, most_states);
        limits.on_progress = [this, report = limits.on_progress](const Progress& progress) {
          if (is_exploring) report(progress);
        };
        return limits;
      }

      std::atomic<bool> is_exploring = true;
      std::shared_ptr<const System> system;
      Budget budget;
      Planner planner;
    };
    states = std::min(states, budget_.limits().max_states.value_or(states));
    const auto stage = std::make_shared<Stage>(std::move(system), cover_, budget_, states);
    settle_hidden_goals(stage->planner);
    return {stage, &stage->planner};
  }

  LocalizedSystem& abstraction() {
    if (!abstraction_) abstraction_.emplace(load_machine(loading_, cover_.cover), budget_.stop_flag());
    return *abstraction_;
  }

  /// A goal that only dead actions mark cannot lie in what the planner did not see.
  void settle_hidden_goals(Planner& planner) {
    if (planner.error() || !planner.cut_short() || planner.unreached().empty()) return;
    if (system_.model().control == nullptr || cover_.mutants) return;
    if (is_dead_.empty()) {
      // To find a way to an action is far cheaper than to fail to prove that there is none.
      if (!guided_ && planner.hit_limit() && has_declared_goals(cover_.cover) && !budget_.limits().max_states)
        guide(little_patience, nullptr);
      std::vector<bool> is_live = planner.enabled_actions();
      for (size_t action = 0; action < is_live.size() && guided_; ++action)
        is_live[action] = is_live[action] || guided_->enabled_actions()[action];
      is_dead_ = std::ranges::count(is_live, false) == 0 ? std::vector<bool>(is_live.size())
                                                         : prove_actions_dead(abstraction(), is_live, budget_);
      if (guided_ && !guided_->error()) guided_->set_dead_actions(is_dead_);
    }
    planner.set_dead_actions(is_dead_);
  }

  /// Every walk is also a walk of the control flow alone, so a cover of that costs no more.
  uint64_t lower_bound_by_control_flow(const Planner& planner) {
    if (system_.model().control == nullptr || cover_.step_budget) return 0;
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
    const auto rank = [](const Suite& own) { return std::pair(own.is_abridged, own.is_abridged ? 0 : own.cost); };
    if (!best_ || rank(suite) < rank(best_->whole_suite())) best_ = planner;
    lower_bound_ = std::max(lower_bound_, suite.lower_bound);
    if (!planner->saw_everything() && lower_bound_ < suite.cost && !std::exchange(has_tried_control_flow_, true))
      lower_bound_ = std::max(lower_bound_, lower_bound_by_control_flow(*planner));
    if (!best_->whole_suite().is_abridged) best_->whole_suite().lower_bound = lower_bound_;
  }

  const codegen::CompiledModel& system_;
  const ir::LoadOptions& loading_;
  const Options& cover_;
  Budget& budget_;
  SharedPlanner best_;
  SharedPlanner guided_;
  std::optional<RelaxedModel> relaxed_;
  uint64_t lower_bound_ = 0;
  uint64_t states_that_fit_ = few_states;
  bool has_tried_control_flow_ = false;
  std::optional<LocalizedSystem> abstraction_;
  /// This is empty until the analysis of dead actions has run.
  std::vector<bool> is_dead_;
};

}  // namespace

std::unique_ptr<ir::Model> load_machine(const ir::LoadOptions& options, Cover cover) {
  std::unique_ptr<ir::Model> model = frontend::load(options);
  if (cover == Cover::Scenarios) ir::drop_assumptions(*model);
  ir::keep_only_the_machine(*model);
  if (cover == Cover::Branches) mark_branches(*model);
  if (cover == Cover::Refusals) mark_guard_conditions(*model, {});
  return model;
}

SharedPlanner plan_in_stages(const codegen::CompiledModel& system, const ir::LoadOptions& loading, const Options& cover,
                             Budget& budget) {
  return StagedPlanning(system, loading, cover, budget).run();
}

}  // namespace vervet::testgen
