// Checks a System: one search, then a verdict for each property.
#pragma once

#include "search/search.hpp"
#include "search/variable_statistics.hpp"
#include "system/verdict.hpp"

namespace vervet {

struct PropertyResult {
  PropertyHeading heading;
  Verdict verdict;

  /// What it adds to the whole: a property that is expected to be violated passes only while it is.
  Result outcome() const;
};

struct CheckOptions {
  Strategy strategy = Strategy::BreadthFirst;
  unsigned threads = 1;
  /// The names of the properties to decide, or none for all. An error in the model is reported either way.
  std::vector<std::string> only;
  bool deadlock = true;
  /// A note for a deadlock, on how this kind of model says that it may stop.
  std::string how_to_allow_an_end;
  bool fail_fast = false;
  /// Whether the results come with traces and explanations. Mutation needs only the verdicts.
  bool traces = true;
  /// To store one state for each orbit, as far as that is sound for the properties.
  Symmetry* symmetry = nullptr;
  Limits limits;
  /// Called with each violation that is not expected, as soon as it is known.
  std::function<void(const PropertyResult&)> on_violation;
};

struct CheckResult {
  std::vector<PropertyResult> properties;
  uint64_t states = 0;
  uint64_t transitions = 0;
  uint64_t depth = 0;
  /// Whether the counts are reduced by symmetry.
  bool symmetry = false;
  /// Why a symmetric type was not reduced, for each that was not.
  std::vector<Diagnostic> unreduced;
  double seconds = 0;
  /// Why the search ended early, if it did.
  std::optional<std::string> cut_short;
  /// After a limit.
  std::vector<Cardinality> widest_variables;
  /// After a whole search.
  std::vector<std::string> never_enabled;

  Result result() const;
};

/// Throws InputError if a name in `options.only` is unknown.
CheckResult check(const System& system, const CheckOptions& options);
/// The same within the caller's budget. It ignores `options.limits`.
CheckResult check(const System& system, const CheckOptions& options, Budget& budget);

/// The sentences that go with a finding.
std::vector<std::string> explain_finding(const System& system, const Finding& finding);

}  // namespace vervet
