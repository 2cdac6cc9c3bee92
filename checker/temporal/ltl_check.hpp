// An LTL property fails if some fair run is accepted by the automaton of its negation (Vardi and Wolper, 1986).
#pragma once

#include "temporal/runs.hpp"

namespace vervet::temporal {

struct AutomatonTooLarge : std::exception {};

/// Throws InputError if the property has too many atoms.
void refuse_oversized_ltl(const PropertyInfo& property, const Budget& budget);
std::optional<Violated> refute_ltl(const Runs& runs, const PropertyInfo& property);
bool ltl_trigger_happens(const Runs& runs, const PropertyInfo& property, const Formula& trigger);

}  // namespace vervet::temporal
