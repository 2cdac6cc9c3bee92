#include "testgen/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "support/text.hpp"
#include "testgen/coverage_model.hpp"
#include "testgen/limited_tour.hpp"
#include "testgen/nearest_goal.hpp"
#include "testgen/part.hpp"
#include "testgen/tour_planning.hpp"
#include "testgen/tour_splitting.hpp"

namespace vervet::testgen {
namespace {

Suite suite_of(const CoverageGraph& graph, const Tour& tour, uint64_t lower_bound) {
  Suite suite{.cost = graph.cost(tour), .lower_bound = lower_bound};
  for (const EdgeId edge : tour) {
    if (graph.is_start(edge)) suite.walks.emplace_back();
    suite.walks.back().push_back(graph.step[edge]);
  }
  suite.steps = tour.size() - suite.walks.size();
  return suite;
}

Tour tour_of(const CoverageGraph& graph, std::span<const Walk> walks) {
  Tour tour;
  for (const Walk& walk : walks) {
    Node node = root;
    for (const StepId step : walk) node = graph.target[tour.emplace_back(graph.find(node, step))];
  }
  return tour;
}

uint64_t steps_in(std::span<const Walk> walks) {
  uint64_t steps = 0;
  for (const Walk& walk : walks) steps += walk.size() - 1;
  return steps;
}

Suite after_kept_walks(std::span<const Walk> kept, Suite added, uint64_t restart_cost) {
  added.walks.insert(added.walks.begin(), kept.begin(), kept.end());
  added.kept = kept.size();
  added.steps += steps_in(kept);
  added.cost = added.steps + (restart_cost * (std::max<size_t>(added.walks.size(), 1) - 1));
  return added;
}

void take_all(std::span<const Walk> walks, Coverage& coverage) {
  for (const Walk& walk : walks) {
    for (const StepId step : walk) coverage.take(step);
  }
}

}  // namespace

Coverage::Coverage(const Planner& planner) : graph_(&planner.graph()), met_(graph_->goals), open_(graph_->goals, true) {
  for (const ScenarioGoals& scenario : planner.scenario_goals()) scenarios_.emplace_back(&scenario, false);
}

void Coverage::meet(GoalId goal) {
  if (!met_[goal]) ++covered_;
  met_[goal] = true;
  open_[goal] = false;
}

bool Coverage::take(StepId step) {
  EdgeId edge = graph_->find(root, step);
  length_ = edge != none ? 0 : length_ + 1;
  if (edge == none) edge = graph_->find(node_, step);
  node_ = edge != none ? graph_->target[edge] : root;
  for (auto& [scenario, is_followed] : scenarios_) {
    const Walk& walk = *scenario->walk;
    is_followed = (is_followed || length_ == 0) && length_ < walk.size() && walk[length_] == step;
    if (!is_followed || length_ + 1 < walk.size()) continue;
    for (const GoalId goal : scenario->goals) meet(goal);
  }
  if (edge == none) return false;
  for (const GoalId goal : graph_->goals_of(edge)) meet(goal);
  return true;
}

struct Planner::Impl {
  Impl(const System& system, Options options, Budget& budget)
      : model(system, std::move(options), budget), finder(model.graph) {
    std::vector<bool> never_enabled = model.is_enabled;
    never_enabled.flip();
    if (!model.error) set_dead_actions(model.steps_to_hidden ? std::vector<bool>(never_enabled.size()) : never_enabled);
    is_met_by_scenario.resize(model.declared.goals.size());
    for (const ScenarioRun& scenario : model.options.scenarios) add_scenario(scenario);
  }

  void add_scenario(const ScenarioRun& scenario) {
    if (scenario.walk.size() - 1 > model.graph.max_length) return;
    std::vector<GoalId> goals;
    for (GoalId goal = 0; goal < model.declared_as.size(); ++goal) {
      const uint32_t declared = model.declared_as[goal];
      if (model.nearest[goal] != none ||
          std::ranges::count(scenario.requirements, model.declared.goals[declared].name) == 0)
        continue;
      goals.push_back(goal);
      is_met_by_scenario[declared] = true;
    }
    if (!goals.empty()) scenario_goals.push_back({&scenario.walk, std::move(goals)});
  }

  void set_dead_actions(std::vector<bool> dead) {
    is_dead = std::move(dead);
    may_be_hidden.assign(model.declared.goals.size(), false);
    for (size_t action = 0; action < is_dead.size() && model.steps_to_hidden; ++action) {
      if (is_dead[action]) continue;
      for (const uint32_t goal : model.declared.marks[action].always) may_be_hidden[goal] = true;
      for (const uint32_t goal : model.declared.marks[action].sometimes) may_be_hidden[goal] = true;
    }
  }

  std::string why_too_long(uint32_t steps) const {
    return fmt::format("it needs a walk of {}, and --max-length is {}", counted(steps, "step"),
                       with_commas(model.graph.max_length));
  }

  std::string why_unreached(uint32_t declared) const {
    if (model.steps_to_declared[declared] != none) return why_too_long(model.steps_to_declared[declared]);
    if (may_be_hidden[declared]) return "no way to it lies in what was explored";
    return model.declared.goals[declared].why_impossible(is_dead);
  }

  /// `is_whole` says that no goal was met or given up before. `spent` steps of the budget are gone.
  Suite plan(OpenGoals open, bool is_whole, uint64_t spent = 0) const {
    const CoverageGraph& graph = model.graph;
    for (GoalId goal = 0; goal < graph.goals; ++goal) {
      if (model.nearest[goal] == none || !graph.is_usable(model.nearest[goal])) open[goal] = false;
    }
    Plan found = plan_tour(graph, open, model.budget);
    // A walk through the hidden part might be cheaper, but it must get there first.
    if (model.steps_to_hidden) found.lower_bound = std::min<uint64_t>(found.lower_bound, *model.steps_to_hidden);
    if (const auto& part = model.options.part) {
      found.lower_bound = is_whole ? part->lower_bound : 0;
      if (is_whole && !part->walks.empty() && !model.hit_limit())
        keep_if_cheaper(tour_of(graph, part->walks), open, found);
    }
    const MemoryReservation reservation(model.budget, found.tour.size() * 3 * sizeof(StepId));
    Suite suite = suite_of(graph, found.tour, found.lower_bound);
    const uint64_t most_steps = model.options.step_budget.value_or(spent + suite.steps) - spent;
    if (suite.steps <= most_steps) return suite;
    suite =
        suite_of(graph, tour_within(graph, model.system.signature(), open, found.tour, most_steps, model.budget), 0);
    suite.is_abridged = true;
    return suite;
  }

  void keep_if_cheaper(const Tour& other, const OpenGoals& open, Plan& found) const {
    OpenGoals missed = open;
    for (const EdgeId edge : other) model.graph.meet(edge, missed);
    if (found.tour.empty() || std::ranges::count(missed, true) > 0) return;
    Tour trimmed = split_and_trim(model.graph, other, open, found.lower_bound, model.budget);
    if (model.graph.cost(trimmed) < model.graph.cost(found.tour)) found.tour = std::move(trimmed);
  }

  CoverageModel model;
  NearestGoalSearch finder;
  std::optional<Suite> whole_suite;
  std::vector<bool> is_dead;
  /// For each declared goal, whether a run through the states that were not explored might meet it.
  std::vector<bool> may_be_hidden;
  std::vector<bool> is_met_by_scenario;
  std::vector<ScenarioGoals> scenario_goals;
};

Planner::Planner(const System& system, Options options, Budget& budget)
    : impl_(std::make_unique<Impl>(system, std::move(options), budget)) {}

Planner::~Planner() = default;

const std::optional<Violated>& Planner::error() const { return impl_->model.error; }
bool Planner::saw_everything() const { return !impl_->model.steps_to_hidden; }
bool Planner::hit_limit() const { return impl_->model.hit_limit(); }
const std::vector<CutCount>& Planner::cuts() const { return impl_->model.cuts(); }
void Planner::set_why_limited(std::string why) { impl_->model.cut_short = std::move(why); }
const std::vector<ScenarioRun>& Planner::scenarios() const { return impl_->model.options.scenarios; }
const std::vector<ScenarioGoals>& Planner::scenario_goals() const { return impl_->scenario_goals; }
const CoverageGraph& Planner::graph() const { return impl_->model.graph; }
const std::vector<bool>& Planner::enabled_actions() const { return impl_->model.is_enabled; }
void Planner::set_dead_actions(std::vector<bool> is_dead) { impl_->set_dead_actions(std::move(is_dead)); }

std::optional<std::string> Planner::cut_short() const {
  const CoverageModel& model = impl_->model;
  // A limit may even have come before the first state.
  if (!has_declared_goals(model.options.cover) || graph().edges() == 0) return model.cut_short;
  const auto is_hidden = [&](uint32_t goal) {
    return model.steps_to_declared[goal] == none && impl_->may_be_hidden[goal];
  };
  return std::ranges::any_of(model.declared_as, is_hidden) ? model.cut_short : std::nullopt;
}

std::optional<std::string> Planner::why_incomplete() const {
  if (cut_short() || has_declared_goals(impl_->model.options.cover)) return cut_short();
  std::vector<std::string> names;
  for (const UnreachedGoal& goal : unreached()) {
    if (!goal.is_excused) names.push_back(goal.name);
  }
  if (names.empty()) return std::nullopt;
  return fmt::format("no walk can take {}", in_words(names));
}

std::string Planner::describe(GoalId goal, const std::function<void(Value&)>& rewrite) const {
  return impl_->model.describe(goal, rewrite);
}

std::optional<std::string> Planner::obstacle(GoalId goal) const {
  const EdgeId edge = impl_->model.nearest[goal];
  if (edge == none && impl_->is_met_by_scenario[impl_->model.declared_as[goal]]) return std::nullopt;
  if (edge == none) return impl_->why_unreached(impl_->model.declared_as[goal]);
  if (graph().is_usable(edge)) return std::nullopt;
  return impl_->why_too_long(graph().reach(edge));
}

bool Planner::needs_a_refusal(GoalId goal) const {
  const EdgeId edge = impl_->model.nearest[goal];
  return edge != none && impl_->model.is_forbidden(edge);
}

std::vector<UnreachedGoal> Planner::unreached() const {
  const CoverageModel& model = impl_->model;
  std::vector<UnreachedGoal> goals;
  for (uint32_t index = 0; index < model.steps_to_declared.size() && graph().edges() > 0; ++index) {
    const CoverageGoal& goal = model.declared.goals[index];
    const uint32_t steps = model.steps_to_declared[index];
    if ((steps != none && steps <= graph().max_length) || impl_->is_met_by_scenario[index]) continue;
    goals.push_back({goal.name, impl_->why_unreached(index), steps == none && !impl_->may_be_hidden[index],
                     model.is_excused(index)});
  }
  return goals;
}

Suite Planner::plan(const Coverage& coverage) const {
  const bool is_whole = std::ranges::count(coverage.open(), false) == 0;
  Suite afresh = impl_->whole_suite && is_whole ? *impl_->whole_suite : impl_->plan(coverage.open(), is_whole);
  const Options& options = impl_->model.options;
  if (!options.kept && scenario_goals().empty()) return afresh;
  std::vector<Walk> kept = options.kept ? *options.kept : std::vector<Walk>();
  Coverage rest = coverage;
  take_all(kept, rest);
  bool lacks_a_scenario = false;
  for (const auto& [walk, goals] : scenario_goals()) {
    if (std::ranges::none_of(goals, [&](GoalId goal) { return rest.open()[goal]; })) continue;
    const bool fits = steps_in(kept) + walk->size() - 1 <= options.step_budget.value_or(UINT64_MAX);
    if (fits) take_all({&kept.emplace_back(*walk), 1}, rest);
    lacks_a_scenario |= !fits;
  }
  Suite suite = after_kept_walks(kept, impl_->plan(rest.open(), false, steps_in(kept)), graph().restart_cost);
  suite.is_abridged |= lacks_a_scenario;
  suite.lower_bound = suite.is_abridged ? 0 : afresh.lower_bound;
  return suite;
}

Suite& Planner::whole_suite() {
  if (!impl_->whole_suite) impl_->whole_suite = impl_->plan(OpenGoals(graph().goals, true), true);
  return *impl_->whole_suite;
}

Suite Planner::shard(const Suite& suite, uint32_t index, uint32_t count, Coverage& coverage) const {
  if (count == 1) return suite;
  Coverage so_far = coverage;
  const std::span<const Walk> all_kept = std::span(suite.walks).first(suite.kept);
  const auto leave_to_others = [&](std::span<const Walk> walks) {
    const OpenGoals before = so_far.open();
    take_all(walks, so_far);
    for (GoalId goal = 0; goal < before.size(); ++goal) {
      if (before[goal] && !so_far.open()[goal]) coverage.give_up(goal);
    }
  };
  const size_t begin = suite.kept * index / count;
  const std::span<const Walk> kept = all_kept.subspan(begin, (suite.kept * (index + 1) / count) - begin);
  leave_to_others(all_kept.first(begin));
  take_all(kept, so_far);
  leave_to_others(all_kept.subspan(begin + kept.size()));
  OpenGoals open = so_far.open();
  const Tour tour = tour_of(graph(), std::span(suite.walks).subspan(suite.kept));
  std::vector<size_t> stops;
  for (size_t position = 0; position < tour.size(); ++position) {
    const bool is_mine = position * count / tour.size() == index;
    for (const GoalId goal : graph().goals_of(tour[position])) {
      if (open[goal] && !is_mine) coverage.give_up(goal);
    }
    if (graph().meet(tour[position], open) && is_mine) stops.push_back(position);
  }
  Suite own = suite_of(graph(), split_tour(graph(), tour, stops, impl_->model.budget), 0);
  own.is_abridged = suite.is_abridged;
  return after_kept_walks(kept, std::move(own), graph().restart_cost);
}

void Planner::replay(const Suite& suite, Coverage& coverage) const {
  const CoverageModel& model = impl_->model;
  // A Trace would hold every state of a long walk, and not heed the budget.
  Successors next(model.system.signature(), 1);
  std::vector<Word> state(next.words);
  Coverage so_far = coverage;
  take_all(std::span(suite.walks).first(suite.kept), so_far);
  for (const Walk& walk : std::span(suite.walks).subspan(suite.kept)) {
    std::ranges::fill(state, 0);
    for (const StepId step : walk) {
      model.budget.throw_if_stopped();
      Range one = range_of_one(step);
      model.system.expand({state.data(), 1}, one, next);
      const EdgeId edge = graph().find(so_far.node(), step);
      const bool is_refused = next.count == 0 && edge != none && model.is_forbidden(edge);
      const bool is_taken = (next.count == 1 || is_refused) && so_far.take(step);
      if (is_taken) model.load_state(so_far.node(), state.data());
      if (!is_taken || (!is_refused && !std::equal(state.begin(), state.end(), next.state(0))))
        throw std::logic_error("a walk does not replay: the model must behave the same every time");
    }
  }
  coverage = std::move(so_far);
}

Walk Planner::route(const Coverage& coverage) {
  Walk steps;
  for (const EdgeId edge : impl_->finder.route(coverage.node(), coverage.length(), coverage.open(), coverage.open()))
    steps.push_back(graph().step[edge]);
  return steps;
}

void Planner::avoid(Node node, StepId step) {
  if (const EdgeId edge = graph().find(node, step); edge != none) impl_->finder.avoid(edge);
}

}  // namespace vervet::testgen
