// Tests with covering walks, and finds new ones where the system under test chooses another way than the plan.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "support/text.hpp"
#include "testgen/planner.hpp"
#include "testing/strategies.hpp"
#include "testing/test_run.hpp"

namespace vervet {
namespace testing {
namespace {

constexpr size_t most_missed_listed = 1000;

Request request_for(const ModelSignature& signature, StepId step) {
  return {signature.starts.contains(number_of(step)) ? Request::Kind::Start : Request::Kind::Step, step};
}

/// Returns false as soon as the system under test chooses another way.
bool follow(const testgen::Suite& suite, const ModelSignature& signature, Session& session, Budget& budget) {
  for (const testgen::Walk& planned : suite.walks) {
    for (const StepId step : planned) {
      budget.throw_if_stopped();
      if (session.play(request_for(signature, step)) != step) return false;
    }
  }
  return true;
}

/// Counts how long each choice has been waited for in each state.
class ChoiceCounter {
 public:
  explicit ChoiceCounter(const ModelSignature& signature) : signature_(signature) {}

  /// Counts one request. Returns whether the wanted choice is now overdue.
  bool is_overdue(testgen::Node node, StepId wanted, StepId chosen) {
    const uint32_t asked = ++asked_[transition_key(node, with_choice(signature_, wanted, 0))];
    last_chosen_[transition_key(node, chosen)] = asked;
    // A choice with an even chance among the others is missed this often once in 10^8 times or less.
    const uint64_t tries = uint64_t{20} * count_choices(signature_.action_of(wanted));
    return asked - last_chosen_[transition_key(node, wanted)] >= std::max<uint64_t>(tries, tries_for_a_choice);
  }

 private:
  const ModelSignature& signature_;
  std::unordered_map<uint64_t, uint32_t> asked_;
  std::unordered_map<uint64_t, uint32_t> last_chosen_;
};

/// Heads for one open goal after another, from wherever the choices of the system under test lead.
void cover_on_the_fly(testgen::Planner& planner, const testgen::Coverage& coverage, const ModelSignature& signature,
                      Session& session, Budget& budget) {
  ChoiceCounter choices(signature);
  for (testgen::Walk route = planner.route(coverage); !route.empty(); route = planner.route(coverage)) {
    for (const StepId step : route) {
      budget.throw_if_stopped();
      const Request request = request_for(signature, step);
      const bool is_observed = session.model().is_observed(step);
      if (is_observed) session.settle();
      const testgen::Node node = request.kind == Request::Kind::Start ? testgen::root : coverage.node();
      const std::optional<StepId> chosen = session.play(request);
      if (is_observed && choices.is_overdue(node, step, chosen.value_or(no_step))) planner.avoid(node, step);
      if (chosen != step) break;
    }
    session.settle();
  }
}

}  // namespace
}  // namespace testing

TestResult test_with_cover(const System& system, SystemUnderTest& sut, const testgen::Options& options, Shard shard,
                           Budget& budget, const std::function<void(Value&)>& rewrite,
                           const std::function<std::shared_ptr<testgen::Planner>()>& make_planner) {
  testing::TestRun test(system, sut, {}, budget);
  std::shared_ptr<testgen::Planner> planner;
  std::optional<testgen::Coverage> coverage;
  std::vector<bool> own_goals;
  bool reached_the_end = false;
  TestResult result = test.run([&](TestResult& so_far) {
    planner = make_planner ? make_planner() : std::make_shared<testgen::Planner>(system, options, budget);
    if (planner->error()) {
      so_far.failure = testing::model_failure(system, planner->error()->trace->steps());
      return;
    }
    so_far.incomplete = planner->why_incomplete();
    coverage.emplace(*planner);
    testgen::Suite suite = planner->plan(*coverage);
    const bool has_walks = !suite.walks.empty();
    if (!has_walks && std::ranges::count(coverage->open(), true) == 0)
      so_far.vacuous = "the model has nothing of this kind to cover";
    if (shard.count > 1) suite = planner->shard(suite, shard.index, shard.count, *coverage);
    so_far.is_empty_shard = has_walks && suite.walks.empty();
    own_goals = coverage->open();
    budget.report_activity("testing");
    testing::Session& session = test.session();
    session.model().keep_history(false);
    test.on_step = [&](StepId step) { coverage->take(step); };
    const bool kept_to_plan = testing::follow(suite, system.signature(), session, budget);
    session.settle();
    if (!kept_to_plan) testing::cover_on_the_fly(*planner, *coverage, system.signature(), session, budget);
    reached_the_end = true;
  });
  if (own_goals.empty() && !reached_the_end) return result;

  GoalCount& count = result.cover.emplace(GoalCount{.kind = options.cover});
  for (testgen::GoalId goal = 0; goal < own_goals.size(); ++goal) {
    if (!own_goals[goal]) continue;
    ++count.goals;
    if (coverage->is_covered(goal)) {
      ++count.covered;
    } else if (reached_the_end && count.missed.size() < testing::most_missed_listed) {
      count.missed.push_back({planner->describe(goal, rewrite),
                              planner->obstacle(goal).value_or("the program never offered the choices that it needs")});
    }
  }
  if (count.covered < count.goals && !result.incomplete && !result.failure)
    result.incomplete = fmt::format("{} not covered", counted(count.goals - count.covered, "goal was", "goals were"));
  return result;
}

}  // namespace vervet
