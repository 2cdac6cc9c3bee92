// Finds the `as` types of a model, whose values a test generates or a program invents.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

inline bool is_as_type(const Type& type) { return type.symmetric_type.is_opaque || type.symmetric_type.generator; }
/// Those that some variable, parameter or result uses.
std::vector<const Type*> as_types(const Model& model);
/// Those of them that are not opaque.
std::vector<const SymmetricType*> generated_types(const Model& model);

}  // namespace vervet::ir
