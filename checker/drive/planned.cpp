// Tests whose runs are known beforehand: covering walks, and saved runs.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "drive/atlas.hpp"
#include "drive/examination.hpp"
#include "walk/planner.hpp"

namespace vervet {
namespace drive {
namespace {

constexpr size_t most_missed_listed = 1000;
/// How often the subject is asked before a choice is given up.
constexpr int least_patience = 200;

Move move_for(const Outline& outline, StepId step) {
  return {outline.starts.contains(number_of(step)) ? Move::Kind::Start : Move::Kind::Step, step};
}

/// Returns false as soon as the subject chooses another way.
bool follow(const walk::Suite& suite, const Outline& outline, Session& session, Budget& budget) {
  for (const walk::Walk& planned : suite.walks) {
    for (const StepId step : planned) {
      budget.throw_if_stopped();
      if (session.play(move_for(outline, step)) != step) return false;
    }
  }
  return true;
}

/// How long a choice has been waited for, in one state.
class Patience {
 public:
  explicit Patience(const Outline& outline) : outline_(outline) {}

  /// Counts one request. Returns whether the wanted choice is now overdue.
  bool runs_out(walk::Node node, StepId wanted, StepId chosen) {
    const uint32_t asked = ++asked_[transition_key(node, request_of(outline_, wanted))];
    last_chosen_[transition_key(node, chosen)] = asked;
    // A choice with an even chance among the others is missed this often once in 10^8 times or less.
    uint64_t tries = 20;
    for (const Parameter& parameter : outline_.action_of(wanted).parameters)
      tries *= parameter.observed ? parameter.size : 1;
    return asked - last_chosen_[transition_key(node, wanted)] >= std::max<uint64_t>(tries, least_patience);
  }

 private:
  const Outline& outline_;
  std::unordered_map<uint64_t, uint32_t> asked_;
  std::unordered_map<uint64_t, uint32_t> last_chosen_;
};

/// Heads for one open goal after another, from wherever the subject's choices lead.
void improvise(walk::Planner& planner, const walk::Coverage& coverage, const Outline& outline, Session& session,
               Budget& budget) {
  Patience patience(outline);
  for (walk::Walk route; !(route = planner.route(coverage)).empty();) {
    for (const StepId step : route) {
      budget.throw_if_stopped();
      const Move move = move_for(outline, step);
      const bool is_observed = session.model().is_observed(step);
      if (is_observed) session.settle();
      const walk::Node node = move.kind == Move::Kind::Start ? walk::root : coverage.node();
      const std::optional<StepId> chosen = session.play(move);
      if (is_observed && patience.runs_out(node, step, chosen.value_or(no_step))) planner.avoid(node, step);
      if (chosen != step) break;
    }
    session.settle();
  }
}

/// Why a saved run was not followed to its end.
struct Departure {
  std::string why;
  /// The subject chose another way, and may not the next time.
  bool by_choice = false;
};

/// Whether the run's last move is one that the model does not enable.
bool ends_disabled(const System& system, std::span<const Move> run) {
  Tracker model(system);
  Outcome last = Outcome::Taken;
  for (const Move move : run) last = model.apply(move);
  return last == Outcome::Disabled;
}

std::optional<Departure> replay(const Moves& run, const System& system, const Subject& subject, Session& session,
                                Budget& budget) {
  for (size_t position = 0; position < run.size(); ++position) {
    const Move move = run[position];
    budget.throw_if_stopped();
    if (!move.has_step()) {
      session.settle();
      if (move.kind == Move::Kind::Close) break;
      if (!(move.kind == Move::Kind::Reopen ? subject.abilities().reopen : subject.abilities().undo))
        return Departure{fmt::format("the trace has '{}', which the program does not support", to_string(move.kind))};
    }
    const std::optional<StepId> taken = session.play(move);
    if (!taken) return Departure{"the trace ends where the model does"};
    if (*taken == move.step) continue;
    // A failure's trace may end with a forbidden choice, which a mended program does not make.
    if (position + 1 == run.size() && ends_disabled(system, run)) break;
    return Departure{fmt::format("the program chose otherwise in all {} tries, the last time at step {}, {}",
                                 least_patience, position, system.outline().action_of(move.step).name),
                     true};
  }
  return std::nullopt;
}

}  // namespace
}  // namespace drive

TestResult test_with_cover(const System& system, Subject& subject, const walk::Options& options, Shard shard,
                           Budget& budget, const std::function<void(Value&)>& rewrite,
                           const std::function<std::shared_ptr<walk::Planner>()>& make_planner) {
  drive::Examination examination(system, subject, {}, budget);
  std::shared_ptr<walk::Planner> planner;
  std::optional<walk::Coverage> coverage;
  std::vector<bool> own_goals;
  bool reached_the_end = false;
  TestResult result = examination.conduct([&](TestResult& so_far) {
    planner = make_planner ? make_planner() : std::make_shared<walk::Planner>(system, options, budget);
    if (planner->error()) {
      const Trace& found = *planner->error()->trace;
      std::vector<StepId> steps;
      for (size_t position = 0; position <= found.length(); ++position) steps.push_back(found.step(position));
      so_far.model_error = Trace::replay(system, steps);
      return;
    }
    so_far.incomplete = planner->cut_short();
    coverage.emplace(*planner);
    walk::Suite suite = planner->plan(*coverage);
    const bool has_walks = !suite.walks.empty();
    if (!has_walks && std::ranges::count(coverage->open(), true) == 0)
      so_far.vacuous = "the model has nothing of this kind to cover";
    if (shard.count > 1) suite = planner->shard(suite, shard.index, shard.count, *coverage);
    so_far.is_empty_shard = has_walks && suite.walks.empty();
    own_goals = coverage->open();
    budget.report_activity("testing");
    drive::Session& session = examination.session();
    session.model().keep_history(false);
    examination.on_step = [&](StepId step) { coverage->take(step); };
    const bool kept_to_plan = drive::follow(suite, system.outline(), session, budget);
    session.settle();
    if (!kept_to_plan) drive::improvise(*planner, *coverage, system.outline(), session, budget);
    reached_the_end = true;
  });
  if (own_goals.empty() && !reached_the_end) return result;

  GoalCount& count = result.cover.emplace(GoalCount{.kind = options.cover});
  for (walk::GoalId goal = 0; goal < own_goals.size(); ++goal) {
    if (!own_goals[goal]) continue;
    ++count.goals;
    if (coverage->is_covered(goal)) {
      ++count.covered;
    } else if (reached_the_end && count.missed.size() < drive::most_missed_listed) {
      count.missed.push_back({planner->describe(goal, rewrite),
                              planner->obstacle(goal).value_or("the program never offered the choices that it needs")});
    }
  }
  if (count.covered < count.goals && !result.incomplete && !result.failure)
    result.incomplete = fmt::format("{} not covered", counted(count.goals - count.covered, "goal was", "goals were"));
  return result;
}

TestResult test_with_runs(const System& system, Subject& subject, std::span<const Moves> runs, Shard shard,
                          Budget& budget) {
  const auto has_disabled_step = [&](const Moves& run) {
    drive::Tracker model(system);
    return std::ranges::any_of(run, [&](Move move) { return model.apply(move) == drive::Outcome::Disabled; });
  };
  drive::Examination examination(system, subject, {.allows_disabled = std::ranges::any_of(runs, has_disabled_step)},
                                 budget);
  return examination.conduct([&](TestResult& result) {
    result.is_empty_shard = !runs.empty() && shard.index >= runs.size();
    for (size_t i = shard.index; i < runs.size(); i += shard.count) {
      std::optional<drive::Departure> departure;
      int tries = 0;
      do {
        departure = drive::replay(runs[i], system, subject, examination.session(), budget);
      } while (departure && departure->by_choice && ++tries < drive::least_patience);
      if (departure) result.incomplete = (runs.size() > 1 ? fmt::format("trace {}: ", i + 1) : "") + departure->why;
    }
  });
}

}  // namespace vervet
