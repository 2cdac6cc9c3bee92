// The states that satisfy a CTL formula over fair runs, by the labelling of Clarke, Emerson and Sistla (1986).
// Every finite run can go on fairly, so only EG has to look at fairness. Beyond an open state anything may lie,
// so each set is of the states where the formula is sure to have the value asked for, or else where it may.
#pragma once

#include "temporal/cycles.hpp"

namespace vervet::temporal {

enum class Certainty : uint8_t { Sure, Possible };

/// The graph within a set of states, and where a fair run can stay in that set for ever.
class Region {
 public:
  Region(const Runs& runs, const StateSet& states);

  const Product& product() const { return product_; }
  const FairCycles& cycles();
  /// Where such a run can stop, or go round.
  StateSet ends();

 private:
  const StateSet& states_;
  Automaton automaton_;
  Letters letters_;
  Product product_;
  std::optional<FairCycles> cycles_;
};

class CtlSets {
 public:
  explicit CtlSets(const Runs& runs)
      : runs_(runs), first_source_(&runs.budget.memory()), sources_(&runs.budget.memory()) {}

  StateSet where(const Formula& formula, bool truth, uint32_t instance, Certainty certainty = Certainty::Sure);
  StateSet all_states() const { return StateSet(runs_.size, 1, &runs_.budget.memory()); }
  /// Where some path within `way` leads to `goal`.
  StateSet until(const StateSet& way, StateSet goal, Certainty certainty);

 private:
  StateSet witnessed(const Formula& formula, uint32_t instance, Certainty certainty);
  StateSet next(const StateSet& goal, Certainty certainty) const;
  StateSet forever(const StateSet& way, Certainty certainty);
  void find_predecessors();

  const Runs& runs_;
  BigVector<uint64_t> first_source_;
  BigVector<StateId> sources_;
};

/// Whether one run can show that the operator is true. For the others, one can show that it is false.
bool is_existential(Formula::Op op);
StateSet intersection(StateSet a, const StateSet& b);

}  // namespace vervet::temporal
