#include "testgen/argument_lists.hpp"

#include <algorithm>
#include <utility>

#include "search/search.hpp"
#include "testgen/coverage_graph.hpp"
#include "testgen/covering_array.hpp"
#include "testgen/shortest_ways.hpp"

namespace vervet::testgen {
namespace {

/// A model is small if its transitions meet no more goals than this, with repeats.
constexpr uint64_t few_combinations_met = 1'000'000;

/// The lists of an action that some state enables, as a flag for each.
class EnabledLists final : public AllowedLists {
 public:
  EnabledLists(const ActionInfo& action, std::vector<bool> is_enabled)
      : action_(action), is_enabled_(std::move(is_enabled)) {}

  bool allows(const ArgumentList& list) override {
    ++work;
    return is_enabled_[(number_of(step_with(action_, list)) - action_.steps.begin) / action_.outcomes];
  }

  /// The free parameters count upwards from their values in the list, until they are back at those.
  bool complete(std::span<const uint32_t> fixed, ArgumentList& list) override {
    std::vector<std::pair<uint32_t, uint32_t>> free_with_stride;
    uint32_t first = 0;
    for (uint32_t column = static_cast<uint32_t>(list.size()), stride = 1; column-- > 0;) {
      if (std::ranges::count(fixed, column) == 0) free_with_stride.emplace_back(column, stride);
      first += list[column] * stride;
      stride *= action_.parameters[column].size;
    }
    for (uint32_t number = first; !is_enabled_[number]; ++work) {
      for (const auto& [column, stride] : free_with_stride) {
        number += stride;
        if (++list[column] < action_.parameters[column].size) break;
        number -= std::exchange(list[column], 0) * stride;
      }
      if (number == first) return false;
    }
    return true;
  }

 private:
  const ActionInfo& action_;
  std::vector<bool> is_enabled_;
};

class ArgumentChoice {
 public:
  ArgumentChoice(const System& system, const Options& options, const std::vector<bool>& ignores_state, Budget& budget)
      : system_(system),
        signature_(system.signature()),
        options_(options),
        ignores_state_(ignores_state),
        budget_(budget),
        first_source_(&budget.memory()),
        ways_(budget.memory()),
        steps_seen_(signature_.actions.size()) {}

  std::optional<ChosenArguments> run() && {
    // The members of a collection depend on the state, and how far a list lies matters under a limit on length.
    const auto has_members = [](const ActionInfo& action) {
      return action.parameters.size() > 1 && action.has_slots();
    };
    const auto is_wide = [&](const ActionInfo& action) { return gets_an_array(action); };
    if (options_.max_length || std::ranges::any_of(signature_.actions, has_members) ||
        std::ranges::none_of(signature_.actions, is_wide) || !find_enabled_steps())
      return std::nullopt;
    budget_.report_activity("planning");
    for (const ActionInfo& action : signature_.actions) {
      if (gets_an_array(action)) {
        add_array(action);
      } else {
        part_.steps.push_back(action.steps);
        add_ways_to(action.steps);
      }
    }
    merge_ranges(part_.steps);
    return ChosenArguments{std::move(part_), is_small()};
  }

 private:
  bool gets_an_array(const ActionInfo& action) const {
    return !signature_.is_start(action) && action.parameters.size() > options_.strength &&
           std::ranges::none_of(action.parameters, &Parameter::observed);
  }

  bool is_small() const { return combinations_met_ <= few_combinations_met; }

  /// Whether no further state can add a goal.
  bool has_seen_every_goal(bool has_left_first_state) const {
    for (size_t index = 0; index < steps_seen_.size(); ++index) {
      const ActionInfo& action = signature_.actions[index];
      if (signature_.is_start(action) || (ignores_state_[index] && has_left_first_state)) continue;
      if (steps_seen_[index] < (action.parameters.size() < 2 ? 1 : action.steps.size())) return false;
    }
    return true;
  }

  /// Returns whether it has found them all.
  bool find_enabled_steps() {
    first_source_.assign(signature_.steps.end, none);
    std::vector<size_t> combinations;
    for (const ActionInfo& action : signature_.actions) {
      const bool has_goals = !signature_.is_start(action) && action.parameters.size() > 1;
      combinations.push_back(has_goals ? Combinations(action.parameters, options_.strength).groups() : 1);
    }
    bool has_error = false;
    bool is_enough = false;
    const auto record = [&](const Transitions& found) {
      for (uint32_t index = 0; index < found.successors.count; ++index) {
        const TransitionSource origin = found.successors.origins[index];
        ways_.record(found, index);
        const size_t action = signature_.action_index(origin.step);
        combinations_met_ += combinations[action];
        if (first_source_[number_of(origin.step)] != none) continue;
        first_source_[number_of(origin.step)] = ShortestWays::source_of(found, index);
        ++steps_seen_[action];
      }
      is_enough = !is_small() && has_seen_every_goal(found.first_source && number_of(*found.first_source) > 0);
      return !is_enough;
    };
    const auto on_finding = [&](const Finding&) { has_error = true; };
    const Exploration explored = explore(
        system_, {.fail_fast = true, .traces = false, .on_finding = on_finding, .on_transitions = record}, budget_);
    budget_.throw_if_stopped();
    part_.cuts = explored.cuts;
    for (size_t action = 0; action < steps_seen_.size(); ++action) {
      // The part might lack the state in which such an action is enabled.
      if (steps_seen_[action] == 0 && explored.was_enabled(action)) return false;
    }
    return !has_error && (is_enough || explored.is_complete());
  }

  void add_ways_to(Range steps) {
    for (uint32_t step = steps.begin; step < steps.end; ++step) {
      if (first_source_[step] != none) ways_.take_way_to(first_source_[step], part_.steps);
    }
  }

  void add_array(const ActionInfo& action) {
    std::vector<bool> is_allowed(action.steps.size() / action.outcomes);
    for (uint32_t step = action.steps.begin; step < action.steps.end; ++step) {
      if (first_source_[step] != none) is_allowed[(step - action.steps.begin) / action.outcomes] = true;
    }
    if (std::ranges::count(is_allowed, true) == 0) return;
    EnabledLists allowed(action, std::move(is_allowed));
    CoveringArray array(action.parameters, options_.strength, allowed, budget_);
    array.extend();
    array.minimise();
    part_.lower_bound += array.lower_bound();
    for (const ArgumentList& list : array.lists()) {
      const uint32_t first = number_of(step_with(action, list));
      part_.steps.push_back({first, first + action.outcomes});
      add_ways_to({first, first + action.outcomes});
    }
  }

  const System& system_;
  const ModelSignature& signature_;
  const Options& options_;
  const std::vector<bool>& ignores_state_;
  Budget& budget_;
  /// For each step, the nearest node that enables it, or `none`.
  BigVector<Node> first_source_;
  ShortestWays ways_;
  /// For each action, how many of its steps have been enabled.
  std::vector<uint32_t> steps_seen_;
  uint64_t combinations_met_ = 0;
  Part part_;
};

}  // namespace

std::optional<ChosenArguments> choose_argument_lists(const System& system, const Options& options,
                                                     const std::vector<bool>& ignores_state, Budget& budget) {
  for (const ActionInfo& action : system.signature().actions) {
    if (!system.signature().is_start(action)) check_combinations(action, options.strength);
  }
  return ArgumentChoice(system, options, ignores_state, budget).run();
}

}  // namespace vervet::testgen
