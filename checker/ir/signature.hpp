// What engines are told of a model.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

/// It points into the model.
ModelSignature signature_of(const Model& model);

}  // namespace vervet::ir
