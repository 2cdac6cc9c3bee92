#include "testgen/argument_lists.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "search/search.hpp"
#include "support/text.hpp"
#include "testgen/coverage_graph.hpp"
#include "testgen/covering_array.hpp"

namespace vervet::testgen {
namespace {

constexpr uint64_t most_combinations = uint64_t{1} << 22;
/// A model is small if its transitions meet no more goals than this, with repeats.
constexpr uint64_t few_combinations_met = 1'000'000;

/// The combinations of an action's arguments, whether or not its guard allows them.
uint64_t count_combinations(const ActionInfo& action, uint32_t strength) {
  std::vector<uint64_t> of_size(std::min<size_t>(strength, action.parameters.size()) + 1);
  of_size[0] = 1;
  for (const Parameter& parameter : action.parameters) {
    for (size_t size = of_size.size() - 1; size > 0; --size)
      of_size[size] = std::min<uint64_t>(of_size[size] + (of_size[size - 1] * parameter.size), UINT32_MAX);
  }
  return of_size.back();
}

class ArgumentChoice {
 public:
  ArgumentChoice(const System& system, const Options& options, const std::vector<bool>& ignores_state, Budget& budget)
      : system_(system),
        signature_(system.signature()),
        options_(options),
        ignores_state_(ignores_state),
        budget_(budget),
        first_source_(&budget.memory()),
        arrivals_(&budget.memory()),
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
    merge_steps();
    return ChosenArguments{std::move(part_), is_small()};
  }

 private:
  /// How a state was first reached.
  struct Arrival {
    Node source = root;
    StepId step = no_step;
  };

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

  /// Returns whether it has found them all. A node is a state's id plus one.
  bool find_enabled_steps() {
    first_source_.assign(signature_.steps.end, none);
    std::vector<size_t> combinations;
    for (const ActionInfo& action : signature_.actions) {
      const auto width = static_cast<uint32_t>(action.parameters.size());
      combinations.push_back(subsets_of_size(width, std::min(width, options_.strength)).size());
    }
    bool has_error = false;
    bool is_enough = false;
    const auto record = [&](const Transitions& found) {
      for (uint32_t index = 0; index < found.successors.count; ++index) {
        const TransitionSource origin = found.successors.origins[index];
        const Node source = found.first_source ? number_of(*found.first_source) + origin.source + 1 : root;
        const Node target = number_of(found.targets[index]) + 1;
        if (target >= arrivals_.size()) arrivals_.resize(size_t{target} + 1);
        if (arrivals_[target].step == no_step) arrivals_[target] = {source, origin.step};
        const size_t action = signature_.action_index(origin.step);
        combinations_met_ += combinations[action];
        if (first_source_[number_of(origin.step)] != none) continue;
        first_source_[number_of(origin.step)] = source;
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

  void add_step(StepId step) { part_.steps.push_back({number_of(step), number_of(step) + 1}); }

  void add_ways_to(Range steps) {
    for (uint32_t step = steps.begin; step < steps.end; ++step) {
      for (Node node = first_source_[step]; node != none && node != root;) {
        const Arrival arrival = std::exchange(arrivals_[node], {});
        if (arrival.step != no_step) add_step(arrival.step);
        node = arrival.source;
      }
    }
  }

  void add_array(const ActionInfo& action) {
    constexpr size_t bytes_per_combination = 32;
    const MemoryReservation reservation(budget_, count_combinations(action, options_.strength) * bytes_per_combination);
    std::vector<uint32_t> sizes;
    for (const Parameter& parameter : action.parameters) sizes.push_back(parameter.size);
    std::vector<bool> is_allowed(action.steps.size() / action.outcomes);
    for (uint32_t step = action.steps.begin; step < action.steps.end; ++step) {
      if (first_source_[step] != none) is_allowed[(step - action.steps.begin) / action.outcomes] = true;
    }
    if (std::ranges::count(is_allowed, true) == 0) return;
    const CoveringArray array = covering_array(sizes, options_.strength, is_allowed, &budget_.stop_flag());
    part_.lower_bound += array.lower_bound;
    for (const uint32_t row : array.rows) {
      const uint32_t first = action.steps.begin + (row * action.outcomes);
      part_.steps.push_back({first, first + action.outcomes});
      add_ways_to({first, first + action.outcomes});
    }
  }

  void merge_steps() {
    std::ranges::sort(part_.steps, {}, &Range::begin);
    for (const Range steps : std::exchange(part_.steps, {})) {
      if (part_.steps.empty() || part_.steps.back().end < steps.begin) part_.steps.push_back(steps);
      part_.steps.back().end = std::max(part_.steps.back().end, steps.end);
    }
  }

  const System& system_;
  const ModelSignature& signature_;
  const Options& options_;
  const std::vector<bool>& ignores_state_;
  Budget& budget_;
  /// For each step, the nearest node that enables it, or `none`.
  BigVector<Node> first_source_;
  BigVector<Arrival> arrivals_;
  /// For each action, how many of its steps have been enabled.
  std::vector<uint32_t> steps_seen_;
  uint64_t combinations_met_ = 0;
  Part part_;
};

}  // namespace

std::optional<ChosenArguments> choose_argument_lists(const System& system, const Options& options,
                                                     const std::vector<bool>& ignores_state, Budget& budget) {
  for (const ActionInfo& action : system.signature().actions) {
    if (system.signature().is_start(action) || action.parameters.size() <= 2) continue;
    if (count_combinations(action, options.strength) <= most_combinations) continue;
    throw InputError(action.where,
                     fmt::format("'{}' has more combinations of {} arguments than the limit of {}", action.name,
                                 options.strength, with_commas(most_combinations)),
                     "lower --strength, or give its parameters fewer values");
  }
  return ArgumentChoice(system, options, ignores_state, budget).run();
}

}  // namespace vervet::testgen
