// The mutants that `vervet mutate` tries, as the goals of a cover. Each is compiled when it is asked for.
#pragma once

#include "codegen/compiled_model.hpp"
#include "testgen/mutant.hpp"
#include "verify/mutation/mutations.hpp"

namespace vervet::testgen {

/// The result refers to all three arguments.
Mutants mutants_of(const codegen::CompiledModel& original, const std::vector<Mutation>& mutations, Budget& budget);

}  // namespace vervet::testgen
