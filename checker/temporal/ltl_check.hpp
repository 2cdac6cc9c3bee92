// An LTL property fails if some fair run is accepted by the automaton of its negation (Vardi and Wolper, 1986).
#pragma once

#include "temporal/counterexample.hpp"

namespace vervet::temporal {

struct AutomatonTooLarge : std::exception {};

/// Throws InputError if the property has too many atoms.
void refuse_oversized_ltl(const PropertyInfo& property);
/// Returns nothing if there is no counterexample, and Incomplete if a limit came before that was known.
std::optional<Verdict> refute_ltl(const FairKripkeStructure& kripke, const PropertyInfo& property);
/// Whether some fair run satisfies the trigger, for some instance.
bool ltl_trigger_happens(const FairKripkeStructure& kripke, const PropertyInfo& property, const Formula& trigger);

}  // namespace vervet::temporal
