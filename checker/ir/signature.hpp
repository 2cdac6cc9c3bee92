// Describes a model to the engines, which do not see its IR.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

/// The signature points into the model, which must outlive it.
ModelSignature signature_of(const Model& model);

}  // namespace vervet::ir
