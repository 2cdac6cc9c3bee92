// Finds the slots that a search may forget. There are two kinds:
//
// - those of a variable outside the cone of influence of the steps and the properties;
// - those that are dead: while a *control* slot has certain values, every way on overwrites the slot before anything
//   reads it. No slot is declared as a program counter, so each that the cases test is tried as one (van de Pol and
//   Timmer, "State space reduction of linear processes using control flow reconstruction", 2009).
//
// A step that changes nothing is no progress. So where deadlock is checked, a step depends on each slot that it
// assigns, unless it changes the state whatever they hold.
#pragma once

#include "reduction/partial_order/case_table.hpp"
#include "search/partial_order.hpp"

namespace vervet::partial_order {

/// The table has the cases of all the model's steps. Without one, less is forgotten.
ForgottenSlots find_forgettable(const ir::Model& model, const CaseTable* table, const Observations& observations);

}  // namespace vervet::partial_order
