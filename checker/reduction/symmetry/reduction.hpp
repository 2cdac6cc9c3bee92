// Decides which of a model's symmetric types a search may reduce. A type that something tells apart is left as it is,
// and the others are still reduced.
#pragma once

#include "codegen/compiled_model.hpp"
#include "search/symmetry.hpp"

namespace vervet::symmetry {

/// `warn` is told, once for each type that is left out, where the reason is. The system must outlive the result.
std::unique_ptr<Symmetry> symmetry_of(const codegen::CompiledModel& system,
                                      std::function<void(const Diagnostic&)> warn);

}  // namespace vervet::symmetry
