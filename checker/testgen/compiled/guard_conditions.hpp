// Makes a coverage goal of each condition that decides a guard on its own, as in MC/DC (Chilenski and Miller, 1994).
// A request that such a condition forbids becomes a step that changes nothing, so the planners treat it as any other.
#pragma once

#include <functional>

#include "ir/model.hpp"

namespace vervet::testgen {

/// Gives the version of some code that marks its branches.
using BranchMarker = std::function<const ir::Node*(const ir::Node&)>;

/// Without a `branches`, only the conditions that forbid an action are goals. The guards must have no marks yet.
void mark_guard_conditions(ir::Model& model, const BranchMarker& branches);

/// "oven.vet:3:14".
std::string place_in_words(const Span& span);

}  // namespace vervet::testgen
