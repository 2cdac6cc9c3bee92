// Describes a model to the engines, which do not see its IR.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

/// The signature points into the model, which must outlive it.
ModelSignature signature_of(const Model& model);

/// Whether a step of the pattern's action matches it. Without the `members` that its slots stand for, this says whether
/// it does in some state.
bool matches_pattern(const Fairness::Alternative& pattern, const ActionInfo& action, StepId step,
                     const std::vector<Value>* members = nullptr);

}  // namespace vervet::ir
