#include "testgen/compiled/solved_arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "ir/analysis/footprint.hpp"
#include "support/text.hpp"
#include "system/argument_table.hpp"
#include "system/expansion.hpp"
#include "testgen/covering_array.hpp"
#include "testgen/shortest_ways.hpp"

namespace vervet::testgen {
namespace {

constexpr uint64_t transitions_per_search = 2'000'000;
constexpr uint64_t transitions_in_all = 5 * transitions_per_search;

/// For each of the signature's actions, whether an argument list that is not yet interned may change where its steps
/// are enabled.
std::vector<bool> actions_under_influence(const ir::Model& model) {
  std::vector<ir::Footprint> guards;
  std::vector<ir::Footprint> effects;
  for (const ir::Action& action : model.actions) {
    guards.push_back(ir::footprint_of(*action.guard, model.state_bits));
    effects.push_back(ir::effect_footprint_of(action, model.state_bits));
    if (action.effect->may_discard || !model.assumptions.empty()) guards.back().reads |= effects.back().reads;
  }
  boost::dynamic_bitset<> influenced(model.state_bits);
  for (size_t before = SIZE_MAX; std::exchange(before, influenced.count()) != influenced.count();) {
    for (size_t i = 0; i < guards.size(); ++i) {
      if (model.actions[i].interned || influenced.intersects(guards[i].reads | effects[i].reads))
        influenced |= effects[i].writes;
    }
  }
  std::vector<bool> actions(model.starts.size());
  for (const ir::Footprint& guard : guards) actions.push_back(influenced.intersects(guard.reads));
  return actions;
}

/// A step, and a walk to a state that enables it.
struct ReachedStep {
  StepId step{};
  const Walk* way = nullptr;
};

/// The argument lists of one action that are enabled in the states found so far.
class SolvedLists final : public AllowedLists {
 public:
  /// Combinations that have no row, and are not known to be impossible in every state.
  struct Doubts {
    uint64_t count = 0;
    std::string first;
    /// Whether the solver gave up on one, which may then be possible even in a known state.
    bool gave_up = false;
  };

  SolvedLists(const System& system, size_t action, const std::atomic<bool>& stop)
      : system_(system),
        action_(system.signature().actions[action]),
        solver_(system.guard_solver(action, &stop)),
        next_(system.signature(), max_batch) {
    next_.stop = &stop;
  }

  /// Keeps the state if it may enable other lists than those before it.
  void offer(const Word* state, const ShortestWays& ways, Node node) {
    std::optional<std::vector<Word>> key = solver_->key_of(state);
    if (!key || keys_.contains(*key)) return;
    has_left_out_states |= ways_.size() == max_batch;
    if (has_left_out_states) return;
    keys_.insert(std::move(*key));
    states_.insert(states_.end(), state, state + next_.words);
    ways_.push_back(ways.walk_to(node));
    has_new_states = true;
  }

  bool allows(const ArgumentList& list) override {
    return !ways_.empty() && (solver_->allows_every_list() || first_transition(proposed_step(action_, list)));
  }

  bool complete(std::span<const uint32_t> fixed, ArgumentList& list) override {
    if (allows(list)) return true;
    bool gave_up = false;
    for (size_t index = 0; index < std::max<size_t>(ways_.size(), 1); ++index) {
      const Answer answer =
          ways_.empty() ? Answer::Impossible : complete_in(states_.data() + (index * next_.words), fixed, list);
      if (answer == Answer::Found) return true;
      gave_up |= answer == Answer::Unknown;
      if (ArgumentList copy = list; index == 0 && solve(nullptr, fixed, copy) == Answer::Impossible) return false;
    }
    doubts.gave_up |= gave_up;
    if (doubts.count++ == 0) doubts.first = describe(fixed, list);
    return false;
  }

  /// Interns an allowed list.
  ReachedStep reach(const ArgumentList& list) {
    const TransitionSource found = first_transition(step_with(action_, list)).value_or(TransitionSource{});
    return {found.step, &ways_[found.source]};
  }

  Doubts doubts;
  bool has_new_states = true;
  bool has_left_out_states = false;

 private:
  using Answer = GuardSolver::Answer;

  Answer solve(const Word* state, std::span<const uint32_t> fixed, ArgumentList& list) {
    constexpr uint64_t work_per_parameter = 64;
    work += work_per_parameter * list.size();
    return solver_->solve(state, fixed, list);
  }

  /// The solver does not see into the body, nor into all of the guard, so this tries again from other lists.
  Answer complete_in(const Word* state, std::span<const uint32_t> fixed, ArgumentList& list) {
    constexpr int most_tries = 8;
    ArgumentList tried = list;
    for (int tries = 0; tries < most_tries; ++tries) {
      const Answer answer = solve(state, fixed, tried);
      if (answer == Answer::Impossible) return answer;
      if (answer == Answer::Found && allows(tried)) {
        list = std::move(tried);
        return answer;
      }
      // The least and the greatest values come first, since many guards put a bound on a count.
      for (size_t i = 0; i < tried.size(); ++i) {
        const uint32_t size = action_.parameters[i].size;
        tried[i] = tries == 0 ? 0 : tries == 1 ? size - 1 : static_cast<uint32_t>(random_.below(size));
      }
      for (const uint32_t parameter : fixed) tried[parameter] = list[parameter];
    }
    return Answer::Unknown;
  }

  /// An outcome of the step's argument list in one of the states. An error counts, so that the planner finds it.
  std::optional<TransitionSource> first_transition(StepId step) {
    constexpr uint64_t work_of_a_call = 64;
    work += work_of_a_call + ((ways_.size() + 2) * action_.parameters.size());
    const auto found_nothing = [&] { return next_.count == 0 && next_.faults.empty(); };
    if (expand_all(system_, {states_.data(), static_cast<uint32_t>(ways_.size())},
                   {number_of(step), number_of(step) + action_.outcomes}, next_, found_nothing))
      return std::nullopt;
    return next_.count > 0 ? next_.origins[0] : next_.faults[0];
  }

  std::string describe(std::span<const uint32_t> fixed, const ArgumentList& list) const {
    std::vector<std::string> arguments;
    for (const uint32_t i : fixed)
      arguments.push_back(action_.parameters[i].name + " = " + to_string(action_.parameters[i].value(list[i])));
    return join(arguments);
  }

  const System& system_;
  const ActionInfo& action_;
  std::shared_ptr<GuardSolver> solver_;
  Successors next_;
  std::set<std::vector<Word>> keys_;
  /// One state for each key, and the way to it.
  std::vector<Word> states_;
  std::deque<Walk> ways_;
  Random random_{0, "solved lists"};
};

class ArraySolving {
 public:
  ArraySolving(const codegen::CompiledModel& system, uint32_t strength, Budget& budget)
      : system_(system),
        signature_(system.signature()),
        budget_(budget),
        is_influenced_(actions_under_influence(system.model())),
        seen_(signature_.actions.size()) {
    for (size_t index = 0; index < signature_.actions.size(); ++index) {
      const ActionInfo& action = signature_.actions[index];
      const bool has_observed = std::ranges::any_of(action.parameters, &Parameter::observed);
      if (signature_.is_start(action) || action.has_slots() || has_observed) continue;
      if (action.parameters.size() < 2 && !action.interned) continue;
      check_combinations(action, strength);
      arrays_.try_emplace(index, system, index, strength, budget);
    }
  }

  Part run() && {
    do {
      // The planner meets the same error, if it is given all the steps that are known.
      if (!search()) return {};
    } while (extend_arrays() && transitions_ < transitions_in_all && why_incomplete());
    part_.why_incomplete = why_incomplete();
    budget_.report_activity("planning");
    std::vector<ReachedStep> wanted;
    for (size_t index = 0; index < signature_.actions.size(); ++index) {
      if (!arrays_.contains(index)) part_.steps.push_back(signature_.actions[index].steps);
      for (const auto& [step, way] : seen_[index]) wanted.push_back({step, &way});
    }
    for (auto& [index, array] : arrays_) {
      array.rows.minimise();
      part_.lower_bound += array.rows.lower_bound();
      for (const ArgumentList& list : array.rows.lists()) wanted.push_back(array.allowed.reach(list));
    }
    add_steps(wanted);
    if (!is_small(PartialSystem(system_, part_, budget_.memory()))) add_walks(std::move(wanted));
    return std::move(part_);
  }

 private:
  struct Array {
    Array(const System& system, size_t action, uint32_t strength, Budget& budget)
        : allowed(system, action, budget.stop_flag()),
          rows(system.signature().actions[action].parameters, strength, allowed, budget) {}

    SolvedLists allowed;
    CoveringArray rows;
  };

  /// Explores the known steps. Returns false if one is an error.
  bool search() {
    ShortestWays ways(budget_.memory());
    const uint64_t limit = transitions_ + transitions_per_search;
    const auto record = [&](const Transitions& found) {
      for (uint32_t index = 0; index < found.successors.count; ++index) {
        if (ways.record(found, index)) {
          for (auto& entry : arrays_)
            entry.second.allowed.offer(found.successors.state(index), ways, ShortestWays::target_of(found, index));
        }
        const StepId step = found.successors.origins[index].step;
        const size_t action = signature_.action_index(step);
        if (found.first_source && lacks_steps(action) && !seen_[action].contains(step))
          seen_[action][step] = ways.walk_to(ShortestWays::source_of(found, index));
      }
      transitions_ += found.successors.count + 1;
      return transitions_ < limit;
    };
    bool has_error = false;
    const auto on_finding = [&](const Finding&) { has_error = true; };
    const Exploration explored = explore(
        system_, {.fail_fast = true, .traces = false, .on_finding = on_finding, .on_transitions = record}, budget_);
    budget_.throw_if_stopped();
    has_seen_all_states_ = explored.is_complete() && transitions_ < limit;
    return !has_error;
  }

  /// Whether an action that has no array might meet a goal with a step that has not been seen.
  bool lacks_steps(size_t index) const {
    const ActionInfo& action = signature_.actions[index];
    return !signature_.is_start(action) && !arrays_.contains(index) &&
           seen_[index].size() < (action.parameters.size() < 2 ? 1 : action.steps.size());
  }

  /// Returns whether there are new steps.
  bool extend_arrays() {
    bool has_new_steps = false;
    for (auto& [index, array] : arrays_) {
      if (!std::exchange(array.allowed.has_new_states, false)) continue;
      const ActionInfo& action = signature_.actions[index];
      const uint32_t known = action.known_steps().size();
      array.allowed.doubts = {};
      array.rows.extend();
      for (const ArgumentList& list : array.rows.lists()) step_with(action, list);
      has_new_steps |= action.known_steps().size() > known;
    }
    return has_new_steps;
  }

  std::optional<std::string> why_incomplete() const {
    std::vector<std::string> reasons;
    for (size_t index = 0; index < signature_.actions.size(); ++index) {
      const ActionInfo& action = signature_.actions[index];
      const bool knows_its_states = has_seen_all_states_ && !is_influenced_[index];
      const bool is_left_out = action.is_excused() && seen_[index].empty();
      if (lacks_steps(index) && !knows_its_states && !is_left_out)
        reasons.push_back(fmt::format("states that were not reached may enable steps of {}", action.name));
      if (!arrays_.contains(index)) continue;
      const SolvedLists& lists = arrays_.at(index).allowed;
      if (lists.doubts.count == 0 || (knows_its_states && !lists.doubts.gave_up && !lists.has_left_out_states))
        continue;
      if (action.is_excused() && arrays_.at(index).rows.lists().empty()) continue;
      reasons.push_back(fmt::format("{} of {}, such as {}, could be neither met nor ruled out",
                                    counted(lists.doubts.count, "combination"), action.name, lists.doubts.first));
    }
    return reasons.empty() ? std::nullopt : std::optional(join(reasons, "; "));
  }

  void add_steps(const std::vector<ReachedStep>& wanted) {
    std::set<const Walk*> ways;
    for (const auto& [step, way] : wanted) {
      const ActionInfo& action = signature_.action_of(step);
      const uint32_t first = number_of(step_with(action, argument_ranks(action, step)));
      part_.steps.push_back({first, first + action.outcomes});
      if (!ways.insert(way).second) continue;
      for (const StepId earlier : *way) part_.steps.push_back(range_of_one(earlier));
    }
    merge_ranges(part_.steps);
  }

  bool is_small(const TransitionSystem& part) {
    uint64_t transitions = 0;
    const auto count = [&](const Transitions& found) {
      transitions += found.successors.count;
      return transitions < transitions_per_search;
    };
    explore(part, {.fail_fast = true, .traces = false, .on_transitions = count}, budget_);
    return transitions < transitions_per_search;
  }

  /// Each walk takes the way to one of the steps, and then all the others that it can.
  void add_walks(std::vector<ReachedStep> wanted) {
    Successors next(signature_, 1);
    next.stop = &budget_.stop_flag();
    std::vector<Word> state;
    const auto take = [&](StepId step) {
      const bool is_fault = first_enabled(system_, state.data(), range_of_one(step), next) && !next.faults.empty();
      if (next.count == 1) state = next.states;
      if (next.count == 1) part_.walks.back().push_back(step);
      return next.count == 1 || is_fault;
    };
    while (!wanted.empty()) {
      state.assign(next.words, 0);
      part_.walks.emplace_back();
      for (const StepId step : *wanted[0].way) take(step);
      std::vector<ReachedStep> left;
      for (const ReachedStep& reached : wanted) {
        if (!take(reached.step)) left.push_back(reached);
      }
      wanted = std::move(left);
    }
  }

  const codegen::CompiledModel& system_;
  const ModelSignature& signature_;
  Budget& budget_;
  std::vector<bool> is_influenced_;
  /// The key is an action's index.
  std::map<size_t, Array> arrays_;
  /// For each of the other actions, the steps that were enabled, each with the way there.
  std::vector<std::map<StepId, Walk>> seen_;
  uint64_t transitions_ = 0;
  bool has_seen_all_states_ = false;
  Part part_;
};

}  // namespace

Part solve_arrays(const codegen::CompiledModel& system, uint32_t strength, Budget& budget) {
  return ArraySolving(system, strength, budget).run();
}

}  // namespace vervet::testgen
