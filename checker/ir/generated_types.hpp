// Finds the `as` types of a model, whose values a test generates.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

/// Those that some variable, parameter or result uses.
std::vector<const SymmetricType*> generated_types(const Model& model);

}  // namespace vervet::ir
