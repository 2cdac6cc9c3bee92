// The front end for murphi files.
#pragma once

#include <memory>

#include "ir/request.hpp"

namespace vervet::murphi {

/// Throws InputError, with every error that it finds.
std::unique_ptr<ir::Model> load(const ir::Request& request);

}  // namespace vervet::murphi
