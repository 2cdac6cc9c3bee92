// An action that a whole search of some abstraction never takes is dead. The abstractions that are tried follow the
// variables of its guard, and then ever more of the variables that those depend on.
#include "testgen/compiled/dead_actions.hpp"

#include <algorithm>
#include <utility>

#include "search/search.hpp"

namespace vervet::testgen {
namespace {

class DeadActionAnalysis {
 public:
  DeadActionAnalysis(LocalizedSystem& abstraction, std::vector<bool> is_live, Budget& budget)
      : abstraction_(abstraction),
        actions_(abstraction.variables_of_actions()),
        budget_(budget),
        is_live_(std::move(is_live)),
        is_dead_(is_live_.size()) {}

  std::vector<bool> run() && {
    const std::vector<ir::Variable*>& state = abstraction_.model().state;
    // If a search that follows everything gets to its end, no coarser one can prove more.
    if (search({state.begin(), state.end()}, true)) return std::move(is_dead_);
    search({});
    for (size_t action = 0; action < actions_.size(); ++action) {
      for (const ir::Variable* variable : actions_[action].read_by_guard) try_to_prove(action, {variable});
      try_to_prove(action, actions_[action].read_by_guard);
    }
    for (size_t action = 0; action < actions_.size(); ++action) {
      VariableSet followed = actions_[action].read_by_guard;
      while (is_undecided(action) && (widen(followed, false) || widen(followed, true))) try_to_prove(action, followed);
    }
    return std::move(is_dead_);
  }

 private:
  /// Work is counted in steps that are tried.
  static constexpr uint64_t work_for_one_search = 2'000'000;
  static constexpr uint64_t work_to_begin_a_search = 50'000;

  bool is_undecided(size_t action) const { return !is_live_[action] && !is_dead_[action] && work_left_ > 0; }

  void try_to_prove(size_t action, const VariableSet& followed) {
    if (is_undecided(action) && tried_.insert(followed).second) search(followed);
  }

  /// Adds what the followed variables are computed from or, `by_control`, what guards their changes or changes with
  /// them. Returns whether that is anything new.
  bool widen(VariableSet& followed, bool by_control) {
    VariableSet wider = followed;
    const auto is_followed = [&](const ir::Variable* variable) { return followed.contains(variable); };
    for (const ActionVariables& action : std::span(actions_).subspan(abstraction_.model().starts.size())) {
      if (std::ranges::none_of(action.written, is_followed)) continue;
      wider.insert(action.read_by_effect.begin(), action.read_by_effect.end());
      if (!by_control) continue;
      wider.insert(action.read_by_guard.begin(), action.read_by_guard.end());
      wider.insert(action.written.begin(), action.written.end());
    }
    work_left_ -= std::ssize(actions_);
    return std::exchange(followed, wider) != wider;
  }

  /// Returns whether it got to its end. What the `finest` abstraction takes, every coarser one takes too.
  bool search(const VariableSet& followed, bool finest = false) {
    const uint64_t steps = abstraction_.signature().steps.end;
    const uint64_t vertices = abstraction_.model().control->type->count;
    Budget limited(limits_within(budget_, (work_for_one_search / steps) + (2 * vertices)));
    abstraction_.follow(followed, is_dead_);
    const Exploration found = explore(abstraction_, {.fail_fast = true, .traces = false}, limited);
    budget_.throw_if_stopped();
    work_left_ -= static_cast<int64_t>(work_to_begin_a_search + (found.states * steps));
    for (size_t action = 0; action < is_dead_.size(); ++action) {
      if (found.is_complete() && found.fired[action] == 0) is_dead_[action] = true;
      if (finest && found.fired[action] > 0) is_live_[action] = true;
    }
    return found.is_complete();
  }

  LocalizedSystem& abstraction_;
  const std::vector<ActionVariables>& actions_;
  Budget& budget_;
  std::vector<bool> is_live_;
  std::vector<bool> is_dead_;
  std::set<VariableSet> tried_;
  int64_t work_left_ = 20 * work_for_one_search;
};

}  // namespace

Limits limits_within(Budget& budget, uint64_t states) {
  Limits limits = budget.limits();
  limits.max_states = states;
  limits.on_progress = [&budget](const Progress& progress) {
    budget.report_activity(progress.activity);
    budget.report_progress(progress.states, progress.depth);
  };
  return limits;
}

std::vector<bool> prove_actions_dead(LocalizedSystem& abstraction, std::vector<bool> is_live, Budget& budget) {
  return DeadActionAnalysis(abstraction, std::move(is_live), budget).run();
}

}  // namespace vervet::testgen
