// The audit explores the machine by itself, on one thread and with a fixed seed, so its verdict is the same on every
// run. It records the behaviour of each state's representative, which is the object that a search would keep. Then it
// follows objects that are never merged, and compares each with the record of its state. A forgotten member may take
// many steps to show, so it follows all short runs and some long ones.
#include "api/audit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>
#include <typeinfo>

#include "api/behaviour.hpp"
#include "api/conversions.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace vervet::api::detail {
namespace {

// Effort is counted in calls of the machine's functions.
constexpr uint64_t effort_before_search = 8'000;
constexpr uint64_t effort_on_short_runs = 200'000;
constexpr uint64_t least_effort_on_runs = 16'000;
constexpr uint64_t least_effort_on_large_search = 16'000;
constexpr uint64_t most_effort_on_small_search = 4'000'000;
constexpr uint64_t most_states_of_small_search = 10'000;

constexpr const char* hidden_global =
    "a function of the machine depends on something outside the state, such as a global";

/// This is thrown with the notes of the report.
struct AuditFailure {
  std::vector<std::string> notes;
};

class Audit {
 public:
  Audit(const MachineSpec& machine, const View& view, Budget& budget)
      : observer_(machine, view, budget),
        signature_(observer_.signature()),
        state_type_(observer_.state_type()),
        limits_(budget.limits()) {}

  /// The search may change a global for good, so the first states are recorded before it. This part stops at a
  /// violation and at the search's limits, since the search may never call the user's code beyond them.
  void before_search() {
    allow(effort_before_search);
    for (uint32_t state = 0; state < observer_.state_count() && has_effort(); ++state) {
      if (state > limits_.max_states.value_or(UINT64_MAX) || observer_.has_seen_violation()) return;
      if (limits_.max_depth && observer_.run_to(state).size() > *limits_.max_depth) return;
      audit_state(state, 0);
    }
  }

  void after_search(uint64_t states_searched) {
    const bool is_small = states_searched <= most_states_of_small_search;
    // A call costs the audit more than it costs the search. Where merges are exact, only a global can be at fault.
    const uint64_t share = states_searched * observer_.calls_per_state() / (state_type_.has_loose_identity ? 64 : 1024);
    allow(is_small ? most_effort_on_small_search : std::max(share, least_effort_on_large_search));
    audit_states(state_type_.has_loose_identity ? 1 : 0);

    const uint64_t effort_on_runs = std::max(least_effort_on_runs, observer_.calls() / 4);
    if (state_type_.has_loose_identity) {
      constexpr unsigned longest_short_run = 32;
      allow(effort_on_short_runs);
      for (unsigned depth = 2; depth <= longest_short_run && has_effort(); ++depth) audit_states(depth);
    }
    repeat_each_action(effort_on_runs);
    take_random_runs(effort_on_runs);
  }

 private:
  static constexpr uint64_t longest_run = 2048;

  /// However many steps the machine has, there is enough for a few states.
  void allow(uint64_t effort) {
    last_call_ = observer_.calls() + effort + (4 * (signature_.starts.size() + observer_.calls_per_state()));
  }
  bool has_effort() const { return observer_.calls() < last_call_; }

  /// States are numbered as they are found, so this is a breadth-first search.
  void audit_states(unsigned depth) {
    for (uint32_t state = 0; state < observer_.state_count() && has_effort(); ++state) audit_state(state, depth);
  }

  void audit_state(uint32_t state, unsigned depth) {
    origin_ = state;
    steps_.clear();
    follow_all_runs(observer_.representative(state), state, depth);
  }

  void follow_all_runs(const Object& object, uint32_t state, unsigned depth) {
    const Behaviour behaviour = compare(object, state, all_steps(state));
    for (const Transition& transition : behaviour.transitions) {
      if (depth == 0 || !has_effort()) return;
      if (transition.failed) continue;
      steps_.push_back(transition.step);
      follow_all_runs(transition.successor, transition.target, depth - 1);
      steps_.pop_back();
    }
  }

  /// This finds a hidden count that only one action raises.
  void repeat_each_action(uint64_t effort) {
    const size_t count = signature_.actions.size();
    for (size_t action = 0; action < count; ++action) {
      if (signature_.is_start(signature_.actions[action])) continue;
      std::vector<bool> favoured(count);
      favoured[action] = true;
      allow(4 * effort / count);
      follow_run(longest_run, favoured, 16);
    }
  }

  /// Each run favours some actions (swarm testing: Groce and others, 2012). Runs of each length get equal effort.
  void take_random_runs(uint64_t effort) {
    constexpr std::array<uint64_t, 3> probe_intervals{1, 16, longest_run};
    allow(effort);
    for (uint64_t run = 1; run <= effort && has_effort(); ++run) {
      std::vector<bool> favoured;
      while (favoured.size() < signature_.actions.size()) favoured.push_back(random_.one_in(2));
      follow_run(std::min(longest_run, uint64_t{8} << std::countr_zero(run)), favoured, probe_intervals[run % 3]);
    }
  }

  /// Tries all steps only at intervals. In between, no step outside the run can reset a global that the run changes.
  void follow_run(uint64_t length, const std::vector<bool>& favoured, uint64_t probe_interval) {
    uint32_t state = origin_ = Observer::root;
    Object object;
    steps_.clear();
    while (steps_.size() < length && has_effort()) {
      const Transition* chosen = choose(observer_.record_of(state).transitions, favoured);
      if (chosen == nullptr) break;
      const uint32_t step = number_of(chosen->step);
      object = compare(object, state, {step, step + 1}).transitions[0].successor;
      state = chosen->target;
      steps_.push_back(chosen->step);
      if (steps_.size() % probe_interval == 0) compare(object, state, all_steps(state));
    }
    compare(object, state, all_steps(state));
  }

  /// The first favoured transition from a random place on, or else the first of any that does not fail.
  const Transition* choose(const std::vector<Transition>& transitions, const std::vector<bool>& favoured) {
    const Transition* fallback = nullptr;
    const size_t first = transitions.empty() ? 0 : random_.below(transitions.size());
    for (size_t i = 0; i < transitions.size(); ++i) {
      const Transition& transition = transitions[(first + i) % transitions.size()];
      if (transition.failed) continue;
      if (fallback == nullptr) fallback = &transition;
      const size_t action = signature_.action_index(transition.step);
      if (favoured[action] || signature_.is_start(signature_.actions[action])) return &transition;
    }
    return fallback;
  }

  Range all_steps(uint32_t state) const { return state == Observer::root ? signature_.starts : signature_.steps; }

  /// Returns the object's behaviour on these steps, if that agrees with the record of its state.
  Behaviour compare(const Object& object, uint32_t state, Range steps) {
    const Behaviour& record = observer_.record_of(state);
    Behaviour behaviour = observer_.observe(object, state, steps);
    if (const auto difference = observer_.find_difference(record, behaviour, steps)) fail(object, state, *difference);
    return behaviour;
  }

  [[noreturn]] void fail(const Object& object, uint32_t state, const std::string& difference) const {
    if (state == Observer::root) {
      throw AuditFailure{{"the starts were tried twice, and " + difference, hidden_global}};
    }
    std::vector<StepId> second_run = observer_.run_to(origin_);
    second_run.insert(second_run.end(), steps_.begin(), steps_.end());
    const bool may_be_key = state_type_.has_loose_identity && !steps_.empty();
    const std::string other_cause = may_be_key ? "a vervet_key, == or description leaves out a member that matters"
                                               : "copies of the state share something that changes";
    throw AuditFailure{{(may_be_key ? "two states count as one, but " : "one state was tried twice, and ") + difference,
                        "the first:  " + describe(observer_.representative(state), observer_.run_to(state)),
                        "the second: " + describe(object, second_run),
                        fmt::format("either {}, or {}", other_cause, hidden_global)}};
  }

  /// As in "count = 0, after start, push(1) 3 times, clear". The middle of a long run is left out.
  std::string describe(const Object& object, const std::vector<StepId>& run) const {
    constexpr std::ptrdiff_t most_at_each_end = 20;
    std::vector<std::string> calls;
    for (size_t begin = 0, end = 0; begin < run.size(); begin = end) {
      while (end < run.size() && run[end] == run[begin]) ++end;
      calls.push_back(signature_.show(run[begin]) + (end - begin > 1 ? " " + counted(end - begin, "time") : ""));
    }
    if (std::ssize(calls) > 2 * most_at_each_end)
      calls.insert(calls.erase(calls.begin() + most_at_each_end, calls.end() - most_at_each_end), "…");
    return fmt::format("{}, after {}", observer_.show(object), join(calls));
  }

  Observer observer_;
  const ModelSignature& signature_;
  const Type& state_type_;
  const vervet::Limits& limits_;
  Random random_{0, "audit"};
  uint64_t last_call_ = 0;
  /// The object that is being followed came from the representative of `origin_` by `steps_`.
  uint32_t origin_ = Observer::root;
  std::vector<StepId> steps_;
};

}  // namespace

std::optional<PropertyResult> search_with_audit(bool is_wanted, const MachineSpec& machine, const View& view,
                                                Budget& budget, const AuditedSearch& search) try {
  if (!is_wanted) {
    search();
    return std::nullopt;
  }
  Audit auditor(machine, view, budget);
  std::optional<std::string> limit = budget.attempt([&] { auditor.before_search(); });
  std::optional<uint64_t> states;
  try {
    states = search();
  } catch (const std::logic_error& error) {
    if (typeid(error) != typeid(std::logic_error)) throw;
    // An engine could not take some steps again. The audit may be able to say which state is at fault.
    if (!limit) budget.attempt([&] { auditor.after_search(0); });
    throw AuditFailure{{error.what(), hidden_global}};
  }
  if (!states) return std::nullopt;
  if (!limit) limit = budget.attempt([&] { auditor.after_search(*states); });
  if (!limit) return std::nullopt;
  return PropertyResult{ModelSignature().errors, Incomplete{*limit + " in the audit"}};
} catch (AuditFailure& failure) {
  return PropertyResult{ModelSignature().errors, Violated{{.notes = std::move(failure.notes)}}};
}

Report report_on_errors(const System& system, const PropertyResult& errors) {
  const CheckResult result{.properties = {errors}};
  return {result_from(result.result()), written_by([&](std::ostream& out) { write_evidence(out, system, errors); }),
          written_by([&](std::ostream& out) { write_json(out, system, result); })};
}

}  // namespace vervet::api::detail
