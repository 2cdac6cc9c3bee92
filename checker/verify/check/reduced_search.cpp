#include "verify/check/reduced_search.hpp"

#include "search/reduction_trial.hpp"

namespace vervet {

Exploration explore_reduced(const TransitionSystem& system, SearchOptions& search, const Reductions& reductions,
                            Budget& budget) {
  // Fairness tells apart the values that an orbit merges, so temporal properties cannot use symmetry.
  Symmetry* symmetry = search.keep_graph ? nullptr : reductions.symmetry;
  PartialOrder* partial_order = reductions.partial_order;
  // A state may lie deeper in a reduced search, so a limit on depth would hide what it is meant to show.
  ReductionMode mode = partial_order == nullptr || budget.limits().max_depth ? ReductionMode::Off : reductions.mode;
  const auto prepare = [&] { return partial_order->prepare(search.properties, budget); };
  const auto pays = [&](uint64_t depth) {
    return prepare() && leaves_out_most_steps(system, *partial_order, depth, budget);
  };
  bool is_prepared = false;
  while (true) {
    search.symmetry = symmetry != nullptr && symmetry->prepare(search.properties, budget) ? symmetry : nullptr;
    // A symmetry that is tested as the search goes must be tested in every state.
    const bool may_reduce = search.symmetry == nullptr || &search.symmetry->instrumented_system() == &system;
    is_prepared = may_reduce && mode == ReductionMode::On && (is_prepared || prepare());
    search.partial_order = is_prepared ? partial_order : nullptr;
    search.must_pay = reductions.mode == ReductionMode::Auto;
    search.should_abandon_large = may_reduce && mode == ReductionMode::Auto ? std::function(pays) : nullptr;
    Exploration found = explore(system, search, budget);
    search.should_abandon_large = nullptr;
    if (search.symmetry != nullptr && search.symmetry->is_refuted()) continue;
    // Whether a loop is fair is unknown where a step is an error, and then the order of independent steps matters.
    const bool hides_fair_runs = is_prepared && search.keep_graph && found.status.failed_step && !found.cut_short;
    if (!found.is_abandoned && !hides_fair_runs) return found;
    is_prepared = mode == ReductionMode::Auto;
    mode = is_prepared ? ReductionMode::On : ReductionMode::Off;
  }
}

}  // namespace vervet
