// Tests with covering walks, and finds new ones where the system under test chooses another way than the plan.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "support/random.hpp"
#include "support/text.hpp"
#include "testgen/planner.hpp"
#include "testing/refusal_tester.hpp"
#include "testing/spontaneous_cover.hpp"
#include "testing/state_identification.hpp"
#include "testing/strategies.hpp"
#include "testing/test_run.hpp"
#include "testing/walk_record.hpp"

namespace vervet {
namespace testing {
namespace {

constexpr size_t most_missed_listed = 1000;

Request request_for(const ModelSignature& signature, StepId step) {
  return {signature.starts.contains(number_of(step)) ? Request::Kind::Start : Request::Kind::Step, step};
}

/// Returns false as soon as the system under test chooses another way.
bool follow(const testgen::Suite& suite, const ModelSignature& signature, Session& session, Budget& budget,
            const std::function<bool()>& on_arrival) {
  for (const testgen::Walk& planned : suite.walks) {
    for (const StepId step : planned) {
      budget.throw_if_stopped();
      if (session.play(request_for(signature, step)) != step || !on_arrival()) return false;
    }
  }
  return true;
}

/// Counts how long each choice has been waited for in each state.
class ChoiceCounter {
 public:
  explicit ChoiceCounter(const ModelSignature& signature) : signature_(signature) {}

  /// Counts one request. The node has so many `edges`. Returns whether the wanted choice is now overdue.
  bool is_overdue(testgen::Node node, StepId wanted, StepId chosen, uint32_t edges) {
    const uint32_t asked = ++asked_[transition_key(node, with_choice(signature_, wanted, 0))];
    last_chosen_[transition_key(node, chosen)] = asked;
    // A choice with an even chance among the others is missed this often once in 10^8 times or less.
    const ActionInfo& action = signature_.action_of(wanted);
    const uint64_t tries = uint64_t{20} * count_choices(action) * std::min(action.outcomes, edges);
    return asked - last_chosen_[transition_key(node, wanted)] >= std::max<uint64_t>(tries, tries_for_a_choice);
  }

 private:
  const ModelSignature& signature_;
  std::unordered_map<uint64_t, uint32_t> asked_;
  std::unordered_map<uint64_t, uint32_t> last_chosen_;
};

/// Heads for one open goal after another, from wherever the choices of the system under test lead.
GivenUp cover_on_the_fly(testgen::Planner& planner, testgen::Coverage& coverage, const ModelSignature& signature,
                         Session& session, Budget& budget, const std::function<bool()>& on_arrival) {
  ChoiceCounter choices(signature);
  GivenUp given_up;
  const auto next_route = [&] {
    if (session.is_lost()) coverage.take(no_step);
    return planner.route(coverage);
  };
  for (testgen::Walk route = next_route(); !route.empty(); route = next_route()) {
    for (const StepId step : route) {
      budget.throw_if_stopped();
      const Request request = request_for(signature, step);
      if (session.lacks_id(request)) {
        planner.avoid(request.kind == Request::Kind::Start ? testgen::root : coverage.node(), step);
        given_up.unknown_id = true;
        session.play(request);
        break;
      }
      const bool is_open = session.model().leaves_a_choice(step) || session.is_uncertain();
      if (is_open) session.settle();
      const testgen::Node node = request.kind == Request::Kind::Start ? testgen::root : coverage.node();
      const uint32_t length = coverage.length();
      const std::optional<StepId> chosen = session.play(request);
      const bool was_held_back = !chosen && !session.is_lost();
      const uint32_t edges = planner.graph().edges_of(node).size();
      if (is_open && (was_held_back || choices.is_overdue(node, step, chosen.value_or(no_step), edges))) {
        planner.avoid(node, step);
        const bool is_observed = has_observed(signature.action_of(step));
        const bool is_uncertain =
            was_held_back || (!chosen && coverage.length() != length && session.run().back().step == step);
        (is_observed ? given_up.observed_argument : is_uncertain ? given_up.uncertain_step : given_up.outcome) = true;
      }
      if (!chosen || !on_arrival() || chosen != step) break;
    }
    session.settle();
  }
  return given_up;
}

/// A plan does not know which members have ids, and those of a state are often gone by the time that it takes a step
/// there. So a step that needs the id of a finished member is taken whenever a run has one.
/// Returns false if that leads to another node.
bool use_finished_ids(const testgen::CoverageGraph& graph, const testgen::Coverage& coverage, Session& session,
                      const ModelSignature& signature, std::set<testgen::EdgeId>& tried) {
  const testgen::Node node = coverage.node();
  if (session.ids() == nullptr || node == testgen::root) return true;
  for (testgen::EdgeId edge = graph.edges_of(node).begin; edge < graph.edges_of(node).end; ++edge) {
    const StepId step = graph.step[edge];
    if (graph.count_open(edge, coverage.open()) == 0 || is_spontaneous(signature, step) ||
        !session.ids()->sends_finished_id(session.model().state().data(), step) || !tried.insert(edge).second)
      continue;
    if (session.play({Request::Kind::Step, step}) != step || coverage.node() != node) return false;
  }
  return true;
}

/// A short plan never finishes with an id, so it has no stale one for a request that must be refused. This takes steps
/// at random while a goal is open, and `on_arrival` uses the ids that they leave.
void look_for_finished_ids(const testgen::CoverageGraph& graph, testgen::Coverage& coverage, Session& session,
                           const ModelSignature& signature, Budget& budget, const std::function<bool()>& on_arrival) {
  constexpr uint32_t most_steps = 2'000;
  constexpr uint32_t longest_run = 50;
  Random random(0, "finished ids");
  for (uint32_t tried = 0; tried < most_steps && std::ranges::count(coverage.open(), true) > 0; ++tried) {
    budget.throw_if_stopped();
    const bool restarts = session.is_lost() || coverage.length() >= std::min(longest_run, graph.max_length) ||
                          graph.edges_of(coverage.node()).empty();
    const Range edges = graph.edges_of(restarts ? testgen::root : coverage.node());
    const testgen::EdgeId edge = edges.begin + static_cast<uint32_t>(random.bits() % edges.size());
    const Request request = request_for(signature, graph.step[edge]);
    if (graph.source[edge] == graph.target[edge] || is_spontaneous(signature, request.step) ||
        session.lacks_id(request))
      continue;
    if (session.play(request)) on_arrival();
    session.settle();
  }
}

/// A forbidden step changes nothing, so the rest is a walk too.
testgen::Walk without_forbidden_steps(const System& system, const testgen::Walk& walk, Budget& budget) {
  Oracle model(system, &budget.stop_flag());
  model.keep_history(false);
  testgen::Walk allowed;
  for (const StepId step : walk) {
    if (model.apply(request_for(system.signature(), step)) != Outcome::Disabled) allowed.push_back(step);
  }
  return allowed;
}

/// Finds out whether the program can be sent the forbidden steps that some goals need, or that kept walks have. If not,
/// it gives those goals up.
void prepare_refusals(const System& system, const testgen::Options& options, const testgen::Planner& planner,
                      testgen::Coverage& coverage, TestRun& test, SystemUnderTest& sut, TestResult& so_far,
                      Budget& budget) {
  std::vector<testgen::GoalId> goals;
  for (testgen::GoalId goal = 0; goal < coverage.goals(); ++goal) {
    if (planner.needs_a_refusal(goal)) goals.push_back(goal);
  }
  const auto has_forbidden_step = [&](const testgen::Walk& walk) {
    return without_forbidden_steps(system, walk, budget) != walk;
  };
  if (goals.empty() && !(options.kept && std::ranges::any_of(*options.kept, has_forbidden_step))) return;
  // A program says what it supports in its reply to a reset.
  test.session().play({Request::Kind::Start, planner.graph().step[0]});
  test.session().settle();
  if (sut.capabilities().refusals) return test.allow_disabled();
  so_far.skipped_refusals = true;
  for (const testgen::GoalId goal : goals) coverage.give_up(goal);
}

/// Credits a run's goals only once it has ended, because a later reply may show that it took other steps.
class SettledCoverage {
 public:
  SettledCoverage(const testgen::Planner& planner, bool has_forbidden_steps)
      : coverage_(planner), has_forbidden_steps_(has_forbidden_steps) {}

  void take(StepId step, bool is_start) {
    if (is_start) finish();
    run_.push_back(step);
  }
  /// `current` is moved to where the requests lead.
  void revise(const System& system, std::span<const Request> requests, testgen::Coverage& current) {
    run_.clear();
    Oracle model(system);
    model.keep_history(false);
    for (const Request request : requests) {
      const Outcome outcome = model.apply(request);
      if (outcome == Outcome::Taken || (has_forbidden_steps_ && outcome == Outcome::Disabled && request.has_step()))
        run_.push_back(request.step);
    }
    for (const StepId step : run_) current.take(step);
    was_revised = true;
  }
  const testgen::Coverage& finish() {
    for (const StepId step : std::exchange(run_, {})) coverage_.take(step);
    return coverage_;
  }

  const testgen::Walk& run() const { return run_; }

  bool was_revised = false;

 private:
  testgen::Coverage coverage_;
  bool has_forbidden_steps_;
  testgen::Walk run_;
};

}  // namespace
}  // namespace testing

TestResult test_with_cover(const System& system, SystemUnderTest& sut, const testgen::Options& options, Shard shard,
                           Budget& budget, const std::function<void(Value&)>& rewrite,
                           const std::function<std::shared_ptr<testgen::Planner>()>& make_planner) {
  testing::TestRun test(system, sut, {}, budget);
  std::shared_ptr<testgen::Planner> planner;
  std::optional<testgen::Coverage> coverage;
  std::vector<bool> own_goals;
  std::optional<testing::SettledCoverage> settled;
  std::optional<testing::SpontaneousCover> spontaneous;
  std::optional<testing::RefusalTester> refusals;
  testing::GivenUp given_up;
  std::optional<testing::WalkRecord> record;
  bool reached_the_end = false;
  bool is_over_budget = false;
  const auto play_cover = [&](TestResult& so_far) {
    planner = make_planner ? make_planner() : std::make_shared<testgen::Planner>(system, options, budget);
    if (planner->error()) {
      so_far.failure = testing::model_failure(system, planner->error()->trace->steps());
      return;
    }
    so_far.incomplete = planner->why_incomplete();
    coverage.emplace(*planner);
    const bool has_forbidden_steps = testgen::has_forbidden_steps(options.cover);
    if (has_forbidden_steps) testing::prepare_refusals(system, options, *planner, *coverage, test, sut, so_far, budget);
    if (so_far.skipped_refusals && options.cover == testgen::Cover::Refusals)
      so_far.incomplete = "this cover needs a program that supports refusals";
    testgen::Suite suite = planner->plan(*coverage);
    const bool has_walks = !suite.walks.empty();
    if (!has_walks && std::ranges::count(coverage->open(), true) == 0)
      so_far.vacuous = "the model has nothing of this kind to cover";
    if (shard.count > 1) suite = planner->shard(suite, shard.index, shard.count, *coverage);
    so_far.is_empty_shard = has_walks && suite.walks.empty();
    for (size_t index = 0; index < suite.kept && so_far.skipped_refusals; ++index)
      suite.walks[index] = testing::without_forbidden_steps(system, suite.walks[index], budget);
    own_goals = coverage->open();
    budget.report_activity("testing");
    testing::Session& session = test.session();
    session.model().keep_history(false);
    session.steps_left = options.step_budget.value_or(session.steps_left);
    is_over_budget = suite.is_abridged;
    record.emplace(system, *planner, session.has_spontaneous_actions() ? std::vector<testgen::Walk>() : suite.walks,
                   rewrite);
    const ModelSignature& signature = system.signature();
    const uint64_t all_steps = session.steps_left;
    uint64_t steps_of_refusals = 0;
    const auto try_refusals = [&] {
      if (options.cover != testgen::Cover::Transitions || is_over_budget) return true;
      if (so_far.runs == 0) session.settle();
      if (!refusals && sut.capabilities().refusals) {
        refusals.emplace(signature, session, budget);
        test.allow_disabled();
      }
      // Only a program in another process can say what it supports.
      so_far.skipped_refusals = !refusals && sut.capabilities().close;
      if (!refusals) return true;
      const uint64_t before = session.steps_left;
      const uint64_t steps_of_walks = all_steps - before - steps_of_refusals;
      refusals->reserved_steps = suite.steps - std::min(suite.steps, steps_of_walks);
      const bool has_stayed = refusals->try_here();
      steps_of_refusals += before - session.steps_left;
      if (refusals->ran_out_of_steps) so_far.incomplete = "--budget leaves too few steps to try every forbidden action";
      return has_stayed;
    };
    std::set<testgen::EdgeId> tried_with_finished_ids;
    const auto on_arrival = [&] {
      for (bool has_stayed = true;; has_stayed = false) {
        if ((!has_stayed && session.is_lost()) || !try_refusals()) return false;
        if (testing::use_finished_ids(planner->graph(), *coverage, session, signature, tried_with_finished_ids))
          return has_stayed;
      }
    };
    if (session.has_spontaneous_actions())
      spontaneous.emplace(*planner, *coverage, signature, session, budget, on_arrival);
    if (spontaneous ||
        std::ranges::any_of(signature.actions, [](const ActionInfo& action) { return action.outcomes > 1; }))
      settled.emplace(*planner, has_forbidden_steps);
    test.on_step = [&](StepId step) {
      coverage->take(step);
      record->take(step);
      if (settled) settled->take(step, system.signature().starts.contains(number_of(step)));
      if (spontaneous) spontaneous->note_step(step);
    };
    if (has_forbidden_steps) test.on_forbidden_step = test.on_step;
    session.on_revised = [&](std::span<const Request> passed) {
      settled->revise(system, passed, *coverage);
      record->revise(settled->run());
      if (spontaneous) spontaneous->note_revision();
    };
    const bool kept_to_plan = !spontaneous && testing::follow(suite, signature, session, budget, on_arrival);
    session.settle();
    if (spontaneous) {
      given_up = spontaneous->run(std::span(suite.walks).first(suite.kept));
    } else if (!kept_to_plan) {
      given_up = testing::cover_on_the_fly(*planner, *coverage, signature, session, budget, on_arrival);
    }
    if (given_up.unknown_id && has_forbidden_steps)
      testing::look_for_finished_ids(planner->graph(), *coverage, session, signature, budget, on_arrival);
    reached_the_end = true;
    if (options.cover != testgen::Cover::Transitions || options.view || so_far.runs == 0) return;
    // What follows may leave a choice of the program unresolved, so it must not count towards the cover.
    test.on_step = nullptr;
    session.on_revised = nullptr;
    std::vector<bool> taken = own_goals;
    const testgen::Coverage& met = settled ? settled->finish() : *coverage;
    for (testgen::GoalId goal = 0; goal < taken.size(); ++goal) taken[goal] = taken[goal] && met.is_covered(goal);
    const uint64_t most_steps =
        std::min(session.steps_left, testing::identification_factor * (so_far.steps - so_far.forbidden_steps));
    so_far.identification = testing::identify_states(system, *planner, taken, most_steps, sut, session, budget);
  };
  TestResult result = test.run([&](TestResult& so_far) {
    try {
      play_cover(so_far);
    } catch (const testing::OutOfSteps&) {
      is_over_budget = reached_the_end = true;
      so_far.incomplete = "the test needs more steps than --budget allows";
    }
  });
  if (record) record->finish(result, !reached_the_end);
  if (own_goals.empty() && !reached_the_end) return result;

  const testgen::Coverage& met = settled ? settled->finish() : *coverage;
  const bool left_by_choice = (given_up.outcome || given_up.unknown_id || (settled && settled->was_revised)) &&
                              !given_up.observed_argument && !given_up.uncertain_step && !is_over_budget;
  const char* const why_left =
      is_over_budget                          ? "--budget leaves it out"
      : given_up.uncertain_step               ? "the replies do not show whether it may be sent; report more state"
      : left_by_choice && given_up.unknown_id ? "the program never gave the ids, or made the choices, that it needs"
      : left_by_choice                        ? (spontaneous ? "the program never acted so that it could happen"
                                                             : "the program never chose an outcome that it needs")
                                              : "the program never offered the choices that it needs";
  GoalCount& count = result.cover.emplace(GoalCount{.kind = options.cover});
  uint64_t owed = 0;
  for (testgen::GoalId goal = 0; goal < own_goals.size(); ++goal) {
    if (!own_goals[goal]) continue;
    ++count.goals;
    if (met.is_covered(goal)) {
      ++count.covered;
      continue;
    }
    if (!reached_the_end || !left_by_choice || planner->obstacle(goal)) ++owed;
    if (reached_the_end && count.missed.size() < testing::most_missed_listed)
      count.missed.push_back({planner->describe(goal, rewrite), planner->obstacle(goal).value_or(why_left)});
  }
  if (owed > 0 && !result.incomplete && !result.failure)
    result.incomplete = fmt::format("{} not covered", counted(owed, "goal was", "goals were"));
  return result;
}

}  // namespace vervet
