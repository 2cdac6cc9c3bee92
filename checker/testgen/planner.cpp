#include "testgen/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "support/text.hpp"
#include "testgen/plan.hpp"
#include "testgen/router.hpp"
#include "testgen/survey.hpp"
#include "testgen/tailor.hpp"

namespace vervet::testgen {
namespace {

Suite suite_of(const Course& course, const Tour& tour, uint64_t lower_bound) {
  Suite suite{.cost = course.cost(tour), .lower_bound = lower_bound};
  for (const EdgeId edge : tour) {
    if (course.is_start(edge)) suite.walks.emplace_back();
    suite.walks.back().push_back(course.step[edge]);
  }
  suite.steps = tour.size() - suite.walks.size();
  return suite;
}

Tour tour_of(const Course& course, const Suite& suite) {
  Tour tour;
  for (const Walk& walk : suite.walks) {
    Node node = root;
    for (const StepId step : walk) node = course.target[tour.emplace_back(course.find(node, step))];
  }
  return tour;
}

}  // namespace

Coverage::Coverage(const Planner& planner)
    : course_(&planner.course()), met_(course_->goals), open_(course_->goals, true) {}

bool Coverage::take(StepId step) {
  EdgeId edge = course_->find(root, step);
  length_ = edge != none ? 0 : length_ + 1;
  if (edge == none) edge = course_->find(node_, step);
  node_ = edge != none ? course_->target[edge] : root;
  if (edge == none) return false;
  for (const GoalId goal : course_->goals_of(edge)) {
    if (!met_[goal]) ++covered_;
    met_[goal] = true;
    open_[goal] = false;
  }
  return true;
}

struct Planner::Parts {
  Parts(const System& system, Options options, Budget& budget)
      : survey(system, std::move(options), budget), router(survey.course) {}

  Survey survey;
  Router router;
  std::optional<Suite> whole_suite;
};

Planner::Planner(const System& system, Options options, Budget& budget)
    : parts_(std::make_unique<Parts>(system, std::move(options), budget)) {}

Planner::~Planner() = default;

const std::optional<Violated>& Planner::error() const { return parts_->survey.error; }
const std::optional<std::string>& Planner::cut_short() const { return parts_->survey.cut_short; }
bool Planner::saw_everything() const { return !parts_->survey.steps_to_hidden; }
bool Planner::hit_limit() const { return parts_->survey.hit_limit(); }
const Course& Planner::course() const { return parts_->survey.course; }
const std::vector<Tag>& Planner::unmet_tags() const { return parts_->survey.unmet_tags; }

std::string Planner::describe(GoalId goal, const std::function<void(Value&)>& rewrite) const {
  return parts_->survey.describe(goal, rewrite);
}

std::optional<std::string> Planner::obstacle(GoalId goal) const {
  const EdgeId edge = parts_->survey.nearest[goal];
  if (course().is_usable(edge)) return std::nullopt;
  return fmt::format("it needs a walk of {}, and --max-length is {}", counted(course().reach(edge), "step"),
                     with_commas(course().max_length));
}

std::vector<size_t> Planner::never_enabled() const {
  const ModelSignature& signature = parts_->survey.system.signature();
  std::vector<size_t> actions;
  for (size_t i = 0; i < signature.actions.size(); ++i) {
    if (parts_->survey.fired[i] == 0 && !signature.is_start(signature.actions[i])) actions.push_back(i);
  }
  return actions;
}

Suite Planner::plan(const Coverage& coverage) const {
  const Survey& survey = parts_->survey;
  OpenGoals open = coverage.open();
  if (parts_->whole_suite && std::ranges::count(open, false) == 0) return *parts_->whole_suite;
  for (GoalId goal = 0; goal < course().goals; ++goal) {
    if (!course().is_usable(survey.nearest[goal])) open[goal] = false;
  }
  Plan found = plan_tour(course(), open, survey.budget);
  if (survey.steps_to_hidden && *survey.steps_to_hidden < found.lower_bound) {
    // Walks through the hidden part might be cheaper. They too must get there, and keep to the sketch.
    const uint64_t by_sketch = survey.sketch ? plan_tour(*survey.sketch, open, survey.budget).lower_bound : 0;
    found.lower_bound = std::min(found.lower_bound, std::max<uint64_t>(*survey.steps_to_hidden, by_sketch));
  }
  const Charge charge(survey.budget, found.tour.size() * 3 * sizeof(StepId));
  return suite_of(course(), found.tour, found.lower_bound);
}

Suite& Planner::whole_suite() {
  if (!parts_->whole_suite) parts_->whole_suite = plan(Coverage(*this));
  return *parts_->whole_suite;
}

Suite Planner::shard(const Suite& suite, uint32_t index, uint32_t count, Coverage& coverage) const {
  if (count == 1) return suite;
  const Tour tour = tour_of(course(), suite);
  OpenGoals open = coverage.open();
  std::vector<size_t> stops;
  for (size_t position = 0; position < tour.size(); ++position) {
    const bool is_mine = position * count / tour.size() == index;
    for (const GoalId goal : course().goals_of(tour[position])) {
      if (open[goal] && !is_mine) coverage.give_up(goal);
    }
    if (course().meet(tour[position], open) && is_mine) stops.push_back(position);
  }
  return suite_of(course(), cut(course(), tour, stops, parts_->survey.budget), 0);
}

void Planner::replay(const Suite& suite, Coverage& coverage) const {
  const Survey& survey = parts_->survey;
  // A Trace would hold every state of a long walk, and not heed the budget.
  Successors next(survey.system.signature(), 1);
  std::vector<Word> state(next.words);
  Coverage so_far = coverage;
  for (const Walk& walk : suite.walks) {
    std::ranges::fill(state, 0);
    for (const StepId step : walk) {
      survey.budget.throw_if_stopped();
      Range one{number_of(step), number_of(step) + 1};
      survey.system.expand({state.data(), 1}, one, next);
      const bool is_taken = next.count == 1 && so_far.take(step);
      if (is_taken) survey.load_state(so_far.node(), state.data());
      if (!is_taken || !std::equal(state.begin(), state.end(), next.state(0)))
        throw std::logic_error("a walk does not replay: the model must behave the same every time");
    }
  }
  coverage = std::move(so_far);
}

Walk Planner::route(const Coverage& coverage) {
  Router& router = parts_->router;
  const uint64_t limit = course().max_length;
  const uint64_t room = coverage.node() == root ? 0 : limit - std::min<uint64_t>(limit, coverage.length());
  Tour onward;
  Tour afresh;
  router.append_path({.from = coverage.node(), .longest = room}, coverage.open(), onward);
  // A start is an edge but no step, so a new walk with more edges than this saves nothing.
  const uint64_t worth = onward.empty() ? limit + 1 : onward.size() - std::min(onward.size(), course().restart_cost);
  router.append_path({.longest = worth}, coverage.open(), afresh);
  Walk steps;
  for (const EdgeId edge : afresh.empty() ? onward : afresh) steps.push_back(course().step[edge]);
  return steps;
}

void Planner::avoid(Node node, StepId step) {
  if (const EdgeId edge = course().find(node, step); edge != none) parts_->router.avoid(edge);
}

}  // namespace vervet::testgen
