// The front end for GraphWalker's JSON and yEd's GraphML.
#pragma once

#include <memory>

#include "ir/load_options.hpp"

namespace vervet::graphwalker {

/// Joins all the files into one model. Throws InputError, with every error that it finds.
std::unique_ptr<ir::Model> load(const ir::LoadOptions& options);

}  // namespace vervet::graphwalker
