// Checks a model: one search, and then a verdict for each property.
#pragma once

#include "search/reduction_mode.hpp"
#include "search/search.hpp"
#include "search/variable_statistics.hpp"
#include "system/verdict.hpp"

namespace vervet {

struct PropertyResult {
  PropertyHeading heading;
  Verdict verdict;

  /// What it adds to the result of the whole. A property with an expectation passes only while that is met.
  Result outcome() const;
};

struct CheckOptions {
  Strategy strategy = Strategy::BreadthFirst;
  unsigned threads = 1;
  /// The names of the properties to decide, or none for all. An error in the model is reported either way.
  std::vector<std::string> only;
  bool deadlock = true;
  /// The note that goes with a deadlock, to say how this kind of model marks a proper end.
  std::string how_to_allow_an_end;
  bool fail_fast = false;
  /// If this is set, one state is stored for each orbit, as far as that is sound for the properties.
  Symmetry* symmetry = nullptr;
  /// If this is set, `reduction` says when it is used, as far as that is sound for the properties.
  PartialOrder* partial_order = nullptr;
  ReductionMode reduction = ReductionMode::Auto;
  /// Whether a large search also takes random runs, and ends once all that was asked for is decided.
  bool searches_ahead = false;
  /// If this is set, all of its ranks make the check together. See SearchOptions.
  Cluster* cluster = nullptr;
  Limits limits;
  /// This is called with each violation that is not expected, as soon as it is known.
  std::function<void(const PropertyResult&)> on_violation;
};

/// What a simulation did, in place of the counts of a search.
struct SimulationSummary {
  uint64_t seed = 0;
  uint64_t steps = 0;
  uint64_t runs = 0;
  /// The command that takes the same runs.
  std::string repeat;
};

struct CheckResult {
  std::vector<PropertyResult> properties;
  uint64_t states = 0;
  uint64_t transitions = 0;
  uint64_t depth = 0;
  /// Whether the counts are reduced by symmetry.
  bool symmetry = false;
  /// Whether they are those of a search with stubborn sets, or with forgotten slots.
  bool reduction = false;
  /// The variables that such a search left out of its states.
  std::vector<ForgottenSlots::Name> forgotten;
  /// Why a symmetric type was not reduced, for each that was not.
  std::vector<Diagnostic> unreduced;
  double seconds = 0;
  /// Why the search ended early, if it did.
  std::optional<std::string> cut_short;
  /// Whether a limit ended a search that random runs could go beyond.
  bool suggests_simulation = false;
  /// The variables that took the most values. They are given only after a limit.
  std::vector<Cardinality> widest_variables;
  /// The actions that were never enabled, excused or not. They are given only after a complete search.
  std::vector<std::string> never_enabled;
  std::vector<CutCount> cuts;
  std::optional<SimulationSummary> simulation;

  /// Whether this is a simulation that did all that it was asked to, and found nothing wrong.
  bool is_clean_simulation() const {
    return simulation && !cut_short && result() <= Result::Incomplete && result() != Result::Vacuous;
  }
  Result result() const;
};

/// The result of a check that never ran. It has an undecided entry for each property that the check would decide.
CheckResult not_searched(const ModelSignature& signature, const CheckOptions& options, const std::string& why = {});

/// Without a presenter, the verdicts have no explanations, and the search rebuilds no traces. Throws InputError if a
/// name in `options.only` is unknown.
CheckResult check(const TransitionSystem& system, const Presenter* presenter, const CheckOptions& options);
/// The same within the caller's budget. It ignores `options.limits`.
CheckResult check(const TransitionSystem& system, const Presenter* presenter, const CheckOptions& options,
                  Budget& budget);

inline CheckResult check(const System& system, const CheckOptions& options) { return check(system, &system, options); }
inline CheckResult check(const System& system, const CheckOptions& options, Budget& budget) {
  return check(system, &system, options, budget);
}

}  // namespace vervet
