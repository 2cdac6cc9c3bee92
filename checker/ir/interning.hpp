// Decides which actions have their argument lists interned, and not numbered. See system/argument_table.hpp.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

/// Gives tables to the actions with the most argument lists, until those of the others are within the limit.
/// Throws InputError if that takes an action which cannot have one.
void intern_argument_lists(Model& model);

}  // namespace vervet::ir
