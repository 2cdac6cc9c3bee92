// Writes the runtime conditions of loops into a copy of a model, so that failing one is an error there. Where the copy
// meets no such error, it does just what the model does.
#pragma once

#include "reduction/symmetry/symmetry_break.hpp"

namespace vervet::symmetry {

/// Each break has a condition. The copy shares much with the model, which must outlive it.
/// The error of a failed condition lies at its break's span or, for `never_fails`, anywhere in its node.
std::shared_ptr<ir::Model> instrument(const ir::Model& model, std::span<const SymmetryBreak> breaks);

}  // namespace vervet::symmetry
