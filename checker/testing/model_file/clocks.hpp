// Moves the clocks of a packed state by any time, which `elapse` can do only by whole steps.
#pragma once

#include "ir/model.hpp"

namespace vervet::model_file {

/// Returns whether one of the clocks was at 0.
bool advance_clocks(const ir::Model& model, Word* state, int64_t time);

}  // namespace vervet::model_file
