// Would these properties catch a bug? Each mutant is first compared with the original, which for most ends after a
// few steps, and is checked only if it behaves differently.
#pragma once

#include "codegen/compiled_model.hpp"
#include "verify/check/check.hpp"
#include "verify/mutation/mutations.hpp"

namespace vervet {

enum class MutantStatus : uint8_t { Killed, Survived, Equivalent, Undecided };

struct Mutant {
  Mutation mutation;
  MutantStatus status = MutantStatus::Undecided;
  /// The property that killed it, or why it is undecided.
  std::string reason;
};

struct MutateOptions {
  /// The limits on states, depth and memory apply to each mutant, and the timeout to the whole run.
  CheckOptions check;
  std::optional<double> mutant_timeout;
  /// This is called with the number of mutants that are done and the number in all, by one thread at a time.
  std::function<void(size_t, size_t)> on_progress;
};

struct MutationResult {
  std::unique_ptr<codegen::CompiledModel> original;
  /// The check of the model as it is. If that is violated or incomplete, there are no mutants.
  CheckResult baseline;
  std::vector<Mutant> mutants;
  /// The user's properties that no mutant breaks.
  std::vector<std::string> caught_nothing;
  double seconds = 0;

  bool was_refused() const { return baseline.result() >= Result::Incomplete; }
  size_t count(MutantStatus status) const;
  /// The share of the mutants, equivalent ones aside, that are known to be killed, in percent.
  std::optional<double> score() const;
  /// With no least score, survivors are only listed.
  Result result(std::optional<double> least_score) const;
};

MutationResult mutate(const std::shared_ptr<ir::Model>& model, const MutateOptions& options);

}  // namespace vervet
