// The front end for GraphWalker's JSON and yEd's GraphML.
#pragma once

#include <memory>

#include "frontend/graphwalker/drawing.hpp"
#include "ir/load_options.hpp"

namespace vervet::graphwalker {

/// Whether the file's ending is that of a drawing.
bool is_drawing(const std::string& path);

/// The model has one start, and then an action for each of the drawing's edges in turn.
/// Throws InputError, with every error that it finds.
std::unique_ptr<ir::Model> load(const ir::LoadOptions& request);

/// What the model was loaded from, or null if it was no drawing.
const Drawing* drawing_of(const ir::Model& model);

}  // namespace vervet::graphwalker
