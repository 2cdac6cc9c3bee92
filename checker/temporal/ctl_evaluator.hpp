// The states that satisfy a CTL formula over fair runs, by the labelling algorithm of Clarke, Emerson and Sistla
// (1986). Every finite run can go on fairly, so only EG has to look at fairness. After a limit, some states are open:
// their successors are unknown. So a set holds either the states where the formula surely has a value, or those where
// it may.
#pragma once

#include "temporal/fair_sccs.hpp"

namespace vervet::temporal {

enum class Certainty : uint8_t { Sure, Possible };

/// The part of the graph within a set of states, as a product with the automaton that only stays in that set.
class Subgraph {
 public:
  Subgraph(const FairKripkeStructure& kripke, const StateSet& states);

  const Product& product() const { return product_; }
  const FairSccs& fair_sccs();
  /// The states in which a fair run can stop, or from which it can go round for ever, without leaving the set.
  StateSet fair_ends();

 private:
  const StateSet& states_;
  Automaton automaton_;
  Labelling labelling_;
  Product product_;
  std::optional<FairSccs> sccs_;
};

class CtlEvaluator {
 public:
  explicit CtlEvaluator(const FairKripkeStructure& kripke) : kripke_(kripke) {}

  StateSet where(const Formula& formula, bool truth, uint32_t instance, Certainty certainty = Certainty::Sure);
  StateSet all_states() const { return StateSet(kripke_.size, 1, &kripke_.budget.memory()); }

 private:
  /// Where an E formula is true, or an A formula is false.
  StateSet shown_by_one_run(const Formula& formula, uint32_t instance, Certainty certainty);
  /// Where some path within `way` leads to `goal`.
  StateSet until(const StateSet& way, StateSet goal, Certainty certainty);
  StateSet next(const StateSet& goal, Certainty certainty) const;
  StateSet forever(const StateSet& way, Certainty certainty);
  const GroupedLists<StateId>& predecessors();

  const FairKripkeStructure& kripke_;
  std::optional<GroupedLists<StateId>> predecessors_;
};

/// Whether one run can show that the operator is true. For the others, one can show that it is false.
bool is_existential(Formula::Op op);
StateSet intersection(StateSet a, const StateSet& b);

}  // namespace vervet::temporal
