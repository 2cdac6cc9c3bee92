// Builds the covering arrays of a model that has interned argument lists, so that no search can try them all. The rows
// come from solving the guards in the states that are known. New rows may lead to new states, so the two take turns.
//
// A combination without a row is impossible if the guard rules it out in every state. It is also impossible if the
// guard rules it out in each known state, and the lists that were not tried cannot change what the guard reads.
// Any other one makes the cover incomplete.
#pragma once

#include "codegen/compiled_model.hpp"
#include "support/budget.hpp"
#include "testgen/part.hpp"

namespace vervet::testgen {

/// Interns the rows, and returns the part that has them and the ways to them. Throws InputError for too many
/// combinations.
Part solve_arrays(const codegen::CompiledModel& system, uint32_t strength, Budget& budget);

}  // namespace vervet::testgen
