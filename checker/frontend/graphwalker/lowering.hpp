// Turns a drawing into a model: a variable says at which vertex a walk is, and each edge is one action.
#pragma once

#include <memory>

#include "frontend/graphwalker/script_analysis.hpp"

namespace vervet::graphwalker {

void lower(ir::Model& model, const std::shared_ptr<const Drawing>& drawing, const ScriptAnalysis& scripts,
           const ir::LoadOptions& options);

}  // namespace vervet::graphwalker
