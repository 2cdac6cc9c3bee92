#include "testgen/compiled/compiled_machine.hpp"

#include <algorithm>
#include <utility>

#include "frontend/front_end.hpp"
#include "system/expansion.hpp"
#include "testgen/argument_lists.hpp"
#include "testgen/compiled/compiled_mutants.hpp"
#include "testgen/compiled/solved_arrays.hpp"
#include "testgen/compiled/staged_planning.hpp"
#include "testgen/scenario_walks.hpp"

namespace vervet::testgen {
namespace {

/// For each of the signature's actions, whether the same argument lists are enabled in every state.
std::vector<bool> actions_that_ignore_state(const ir::Model& model) {
  std::vector<bool> ignores_state(model.starts.size());
  for (const ir::Action& action : model.actions) {
    bool depends = action.effect->may_discard || !model.assumptions.empty() || model.imposed_bound;
    for_each_node_and_callee(*action.guard, [&](const ir::Node& node) {
      depends |= node.op == ir::Op::Read && node.variable->storage == ir::Variable::Storage::State;
    });
    ignores_state.push_back(!depends);
  }
  return ignores_state;
}

/// Plans on the rows of covering arrays. A small model is also planned whole, which may find shorter ways between rows.
SharedPlanner plan_on_arrays(const codegen::CompiledModel& system, const Options& cover, Budget& budget) {
  std::optional<ChosenArguments> chosen =
      choose_argument_lists(system, cover, actions_that_ignore_state(system.model()), budget);
  if (!chosen) return nullptr;
  Options options = cover;
  options.part = std::make_shared<Part>(std::move(chosen->part));
  SharedPlanner on_rows = std::make_shared<Planner>(system, std::move(options), budget);
  if (!chosen->is_small || on_rows->error()) return on_rows;
  SharedPlanner whole = std::make_shared<Planner>(system, cover, budget);
  const uint64_t lower_bound = std::max(whole->whole_suite().lower_bound, on_rows->whole_suite().lower_bound);
  const bool is_cheaper = !cover.step_budget && on_rows->whole_suite().cost < whole->whole_suite().cost;
  // The whole graph has every walk of the other, and also a way on wherever a program leaves the plan.
  if (is_cheaper || (cover.step_budget && !on_rows->whole_suite().is_abridged))
    whole->whole_suite() = on_rows->whole_suite();
  if (!whole->whole_suite().is_abridged) whole->whole_suite().lower_bound = lower_bound;
  return whole;
}

/// The scenarios that have requirements, and whose steps the machine can take in spite of its assumptions.
std::vector<ScenarioRun> scenarios_with_requirements(const Scenarios& scenarios, const System& machine,
                                                     Budget& budget) {
  std::vector<ScenarioRun> runs;
  Successors next(machine.signature(), 1);
  for (ScenarioWalk& planned : scenario_walks(scenarios, budget)) {
    const std::vector<std::string>& requirements = scenarios.headings()[planned.scenario].requirements;
    std::vector<Word> state(next.words);
    const auto take = [&](StepId step) {
      first_enabled(machine, state.data(), range_of_one(step), next);
      state = next.states;
      return next.count == 1;
    };
    if (!planned.obstacle && !requirements.empty() && std::ranges::all_of(planned.walk, take))
      runs.push_back({std::move(planned.walk), requirements});
  }
  return runs;
}

}  // namespace

CompiledMachine::CompiledMachine(ir::LoadOptions options, const Limits& limits, Cover cover)
    : options_(std::move(options)) {
  const std::shared_ptr<ir::Model> model = load_machine(options_, cover);
  if (cover == Cover::Mutants) mutations_ = list_mutations(*model);
  finite_ = codegen::compile_within(model, limits);
  const auto has_requirements = [](const ir::Scenario& scenario) { return !scenario.heading.requirements.empty(); };
  if (cover == Cover::Scenarios || (cover == Cover::Requirements && finite_->signature().interned_action() == nullptr &&
                                    std::ranges::any_of(model->scenarios, has_requirements))) {
    whole_ = codegen::compile_within(frontend::load(options_), limits);
    scenarios_ = whole_->scenarios(limits.interrupt);
  }
  const bool is_inexact = !options_.bound && (model->imposed_bound || model->has_merged_states);
  // In the model that is searched for these two, a forbidden step is enabled.
  const bool has_refusals = cover == Cover::Branches || cover == Cover::Refusals;
  if (!is_inexact && !has_refusals) return;
  ir::LoadOptions exact = options_;
  if (is_inexact) exact.bound = ir::largest_bound;
  exact.may_merge_states = false;
  exact_ = codegen::compile_within(load_machine(exact, has_refusals ? Cover::Actions : cover), limits);
}

SharedPlanner CompiledMachine::plan(const Options& cover, Budget& budget) const {
  if (cover.cover == Cover::Mutants) {
    Options options = cover;
    options.mutants = std::make_shared<Mutants>(mutants_of(*finite_, mutations_, budget));
    return plan_in_stages(*finite_, options_, options, budget);
  }
  if (cover.cover == Cover::Requirements && scenarios_) {
    Options options = cover;
    options.scenarios = scenarios_with_requirements(*scenarios_, *finite_, budget);
    return plan_in_stages(*finite_, options_, options, budget);
  }
  if (finite_->signature().interned_action() != nullptr) {
    // The other covers are planned on the argument lists that this leaves interned.
    Options on_rows = cover;
    on_rows.part = std::make_shared<Part>(solve_arrays(*finite_, cover.strength, budget));
    if (cover.cover == Cover::Pairwise) return std::make_shared<Planner>(*finite_, std::move(on_rows), budget);
  } else if (cover.cover == Cover::Pairwise) {
    if (SharedPlanner planner = plan_on_arrays(*finite_, cover, budget)) return planner;
  }
  return plan_in_stages(*finite_, options_, cover, budget);
}

}  // namespace vervet::testgen
