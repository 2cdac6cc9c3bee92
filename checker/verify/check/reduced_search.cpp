#include "verify/check/reduced_search.hpp"

#include <algorithm>

namespace vervet {
namespace {

/// The depth that a breadth-first search reaches with so many states, or the most that there is if it needs no more.
uint64_t depth_with(uint64_t states, const TransitionSystem& system, const SearchOptions& search,
                    const PartialOrder* partial_order, const Budget& budget) {
  // The search that is waiting for the trial must be the only one that can refute its symmetry.
  const bool is_proved = search.symmetry != nullptr && &search.symmetry->instrumented_system() == &system;
  Budget trial({.max_states = states, .max_memory = budget.limits().max_memory, .interrupt = &budget.stop_flag()});
  const Exploration found = explore(system,
                                    {.properties = search.properties,
                                     .keep_graph = search.keep_graph,
                                     .symmetry = is_proved ? search.symmetry : nullptr,
                                     .partial_order = partial_order},
                                    trial);
  budget.throw_if_stopped();
  return found.hit_limit ? found.depth : UINT64_MAX;
}

/// Choosing a stubborn set costs as much as many transitions, so the reduction must save most of the states. The trial
/// counts states and not time, so it always gives the same answer.
bool passes_trial(const TransitionSystem& system, const SearchOptions& search, const PartialOrder& partial_order,
                  uint64_t states_so_far, const Budget& budget) {
  constexpr uint64_t least_saving = 12;
  const uint64_t states = std::max<uint64_t>(2'000, states_so_far / 400);
  const uint64_t reduced = depth_with(states, system, search, &partial_order, budget);
  const uint64_t full = depth_with(least_saving * states, system, search, nullptr, budget);
  return reduced > full;
}

/// An error can stand where a violation would in another order of the steps: in a property whose other operand is false
/// there, or in a loop, which is then not known to be fair.
bool may_hide_verdict(const Exploration& reduced) {
  const auto is_undecided = [](const PropertyStatus& property) { return property.failed && !property.violated; };
  return !reduced.cut_short && ((reduced.graph != nullptr && reduced.status.failed_step) ||
                                std::ranges::any_of(reduced.status.properties, is_undecided));
}

}  // namespace

Exploration explore_reduced(const TransitionSystem& system, SearchOptions& search, const Reductions& reductions,
                            Budget& budget) {
  // Fairness tells apart the values that an orbit merges, so temporal properties cannot use symmetry.
  Symmetry* symmetry = search.keep_graph ? nullptr : reductions.symmetry;
  PartialOrder* partial_order = reductions.partial_order;
  // A state may lie deeper in a reduced search, so a limit on depth would hide what it is meant to show.
  ReductionMode mode = partial_order == nullptr || budget.limits().max_depth ? ReductionMode::Off : reductions.mode;
  std::optional<bool> is_usable;
  const auto prepare_symmetry = [&] {
    search.symmetry = symmetry != nullptr && symmetry->prepare(search.properties, budget) ? symmetry : nullptr;
    is_usable.reset();
  };
  // A reduced search meets every kind of error, and so every failure of a symmetry that is tested as it goes.
  const auto prepare = [&] {
    const TransitionSystem& code = search.symmetry != nullptr ? search.symmetry->instrumented_code() : system;
    return is_usable ? *is_usable : is_usable.emplace(partial_order->prepare(code, search.properties, budget));
  };
  const auto pays = [&](uint64_t states) {
    return prepare() && passes_trial(system, search, *partial_order, states, budget);
  };
  search.must_pay = mode == ReductionMode::Auto;
  prepare_symmetry();
  while (true) {
    search.partial_order = mode == ReductionMode::On && prepare() ? partial_order : nullptr;
    search.should_abandon_large = mode == ReductionMode::Auto ? std::function(pays) : nullptr;
    Exploration found = explore(system, search, budget);
    search.should_abandon_large = nullptr;
    if (search.symmetry != nullptr && search.symmetry->is_refuted()) {
      prepare_symmetry();
      continue;
    }
    if (!found.is_abandoned && (search.partial_order == nullptr || !may_hide_verdict(found))) return found;
    mode = mode == ReductionMode::Auto ? ReductionMode::On : ReductionMode::Off;
  }
}

}  // namespace vervet
