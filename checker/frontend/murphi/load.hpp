// The front end for murphi files.
#pragma once

#include <memory>

#include "ir/load_options.hpp"

namespace vervet::murphi {

/// Throws InputError, with every error that it finds.
std::unique_ptr<ir::Model> load(const ir::LoadOptions& request);

}  // namespace vervet::murphi
