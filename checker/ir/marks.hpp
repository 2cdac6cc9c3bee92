// Finds the coverage goals that an action marks, without running it.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

ActionMarks marks_of(const Action& action);

}  // namespace vervet::ir
