// Writes the provisos of loops into a copy of a model, so that breaking one is an error there. Where the copy meets
// no such error, it does just what the model does.
#pragma once

#include "reduction/symmetry/objection.hpp"

namespace vervet::symmetry {

/// Each objection has a proviso. The copy shares much with the model, which must outlive it.
/// An error that tells of a proviso lies at its objection's span or, for `never_fails`, anywhere in its node.
std::shared_ptr<ir::Model> instrument(const ir::Model& model, std::span<const Objection> objections);

}  // namespace vervet::symmetry
