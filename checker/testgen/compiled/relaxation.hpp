// Reads a model's code as conditions and operators, to guide a search. Whatever it cannot follow is taken to be
// possible: a condition to be true, and an assignment to give any value. So the relaxed model rules out no real run.
#pragma once

#include "codegen/compiled_model.hpp"
#include "testgen/declared_goals.hpp"
#include "testgen/relaxed_plan.hpp"

namespace vervet::testgen {

/// The result must not outlive the system.
RelaxedModel relax(const codegen::CompiledModel& system, const DeclaredGoals& declared, const Budget& budget);

}  // namespace vervet::testgen
