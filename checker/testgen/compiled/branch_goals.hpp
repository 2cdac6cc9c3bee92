// Makes a coverage goal of each branch in a model's actions and the functions that those call, and of each condition
// of a guard.
#pragma once

#include "ir/model.hpp"

namespace vervet::testgen {

/// Code that is copied from one place in the source, or called from several, has its goals once.
void mark_branches(ir::Model& model);

}  // namespace vervet::testgen
