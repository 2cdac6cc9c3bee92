// Tests whose runs are known beforehand: covering walks, and saved runs.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "support/text.hpp"
#include "testgen/planner.hpp"
#include "testing/atlas.hpp"
#include "testing/examination.hpp"

namespace vervet {
namespace testing {
namespace {

constexpr size_t most_missed_listed = 1000;
/// How often the subject is asked before a choice is given up.
constexpr int least_patience = 200;

Request move_for(const ModelSignature& signature, StepId step) {
  return {signature.starts.contains(number_of(step)) ? Request::Kind::Start : Request::Kind::Step, step};
}

/// Returns false as soon as the subject chooses another way.
bool follow(const testgen::Suite& suite, const ModelSignature& signature, Session& session, Budget& budget) {
  for (const testgen::Walk& planned : suite.walks) {
    for (const StepId step : planned) {
      budget.throw_if_stopped();
      if (session.play(move_for(signature, step)) != step) return false;
    }
  }
  return true;
}

/// How long a choice has been waited for, in one state.
class Patience {
 public:
  explicit Patience(const ModelSignature& signature) : signature_(signature) {}

  /// Counts one request. Returns whether the wanted choice is now overdue.
  bool runs_out(testgen::Node node, StepId wanted, StepId chosen) {
    const uint32_t asked = ++asked_[transition_key(node, request_of(signature_, wanted))];
    last_chosen_[transition_key(node, chosen)] = asked;
    // A choice with an even chance among the others is missed this often once in 10^8 times or less.
    uint64_t tries = 20;
    for (const Parameter& parameter : signature_.action_of(wanted).parameters)
      tries *= parameter.observed ? parameter.size : 1;
    return asked - last_chosen_[transition_key(node, wanted)] >= std::max<uint64_t>(tries, least_patience);
  }

 private:
  const ModelSignature& signature_;
  std::unordered_map<uint64_t, uint32_t> asked_;
  std::unordered_map<uint64_t, uint32_t> last_chosen_;
};

/// Heads for one open goal after another, from wherever the subject's choices lead.
void improvise(testgen::Planner& planner, const testgen::Coverage& coverage, const ModelSignature& signature,
               Session& session, Budget& budget) {
  Patience patience(signature);
  for (testgen::Walk route; !(route = planner.route(coverage)).empty();) {
    for (const StepId step : route) {
      budget.throw_if_stopped();
      const Request request = move_for(signature, step);
      const bool is_observed = session.model().is_observed(step);
      if (is_observed) session.settle();
      const testgen::Node node = request.kind == Request::Kind::Start ? testgen::root : coverage.node();
      const std::optional<StepId> chosen = session.play(request);
      if (is_observed && patience.runs_out(node, step, chosen.value_or(no_step))) planner.avoid(node, step);
      if (chosen != step) break;
    }
    session.settle();
  }
}

/// Why a saved run was not followed to its end.
struct StateAction {
  std::string why;
  /// The subject chose another way, and may not the next time.
  bool by_choice = false;
};

/// Whether the run's last request is one that the model does not enable.
bool ends_disabled(const System& system, std::span<const Request> run) {
  Tracker model(system);
  Outcome last = Outcome::Taken;
  for (const Request request : run) last = model.apply(request);
  return last == Outcome::Disabled;
}

std::optional<StateAction> replay(const Requests& run, const System& system, const SystemUnderTest& subject,
                                  Session& session, Budget& budget) {
  for (size_t position = 0; position < run.size(); ++position) {
    const Request request = run[position];
    budget.throw_if_stopped();
    if (!request.has_step()) {
      session.settle();
      if (request.kind == Request::Kind::Close) break;
      if (!(request.kind == Request::Kind::Reopen ? subject.capabilities().reopen : subject.capabilities().undo))
        return StateAction{
            fmt::format("the trace has '{}', which the program does not support", to_string(request.kind))};
    }
    const std::optional<StepId> taken = session.play(request);
    if (!taken) return StateAction{"the trace ends where the model does"};
    if (*taken == request.step) continue;
    // A failure's trace may end with a forbidden choice, which a mended program does not make.
    if (position + 1 == run.size() && ends_disabled(system, run)) break;
    return StateAction{fmt::format("the program chose otherwise in all {} tries, the last time at step {}, {}",
                                   least_patience, position, system.signature().action_of(request.step).name),
                       true};
  }
  return std::nullopt;
}

}  // namespace
}  // namespace testing

TestResult test_with_cover(const System& system, SystemUnderTest& subject, const testgen::Options& options, Shard shard,
                           Budget& budget, const std::function<void(Value&)>& rewrite,
                           const std::function<std::shared_ptr<testgen::Planner>()>& make_planner) {
  testing::Examination examination(system, subject, {}, budget);
  std::shared_ptr<testgen::Planner> planner;
  std::optional<testgen::Coverage> coverage;
  std::vector<bool> own_goals;
  bool reached_the_end = false;
  TestResult result = examination.conduct([&](TestResult& so_far) {
    planner = make_planner ? make_planner() : std::make_shared<testgen::Planner>(system, options, budget);
    if (planner->error()) {
      const Trace& found = *planner->error()->trace;
      std::vector<StepId> steps;
      for (size_t position = 0; position <= found.length(); ++position) steps.push_back(found.step(position));
      so_far.model_error = Trace::replay(system, steps);
      return;
    }
    so_far.incomplete = planner->cut_short();
    coverage.emplace(*planner);
    testgen::Suite suite = planner->plan(*coverage);
    const bool has_walks = !suite.walks.empty();
    if (!has_walks && std::ranges::count(coverage->open(), true) == 0)
      so_far.vacuous = "the model has nothing of this kind to cover";
    if (shard.count > 1) suite = planner->shard(suite, shard.index, shard.count, *coverage);
    so_far.is_empty_shard = has_walks && suite.walks.empty();
    own_goals = coverage->open();
    budget.report_activity("testing");
    testing::Session& session = examination.session();
    session.model().keep_history(false);
    examination.on_step = [&](StepId step) { coverage->take(step); };
    const bool kept_to_plan = testing::follow(suite, system.signature(), session, budget);
    session.settle();
    if (!kept_to_plan) testing::improvise(*planner, *coverage, system.signature(), session, budget);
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

TestResult test_with_runs(const System& system, SystemUnderTest& subject, std::span<const Requests> runs, Shard shard,
                          Budget& budget) {
  const auto has_disabled_step = [&](const Requests& run) {
    testing::Tracker model(system);
    return std::ranges::any_of(run,
                               [&](Request request) { return model.apply(request) == testing::Outcome::Disabled; });
  };
  testing::Examination examination(system, subject, {.allows_disabled = std::ranges::any_of(runs, has_disabled_step)},
                                   budget);
  return examination.conduct([&](TestResult& result) {
    result.is_empty_shard = !runs.empty() && shard.index >= runs.size();
    for (size_t i = shard.index; i < runs.size(); i += shard.count) {
      std::optional<testing::StateAction> departure;
      int tries = 0;
      do {
        departure = testing::replay(runs[i], system, subject, examination.session(), budget);
      } while (departure && departure->by_choice && ++tries < testing::least_patience);
      if (departure) result.incomplete = (runs.size() > 1 ? fmt::format("trace {}: ", i + 1) : "") + departure->why;
    }
  });
}

}  // namespace vervet
