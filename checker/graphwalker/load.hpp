// The front end for graphwalker files.
#pragma once

#include <memory>

#include "ir/request.hpp"

namespace vervet::graphwalker {

/// Throws InputError, with every error that it finds.
std::unique_ptr<ir::Model> load(const ir::Request& request);

}  // namespace vervet::graphwalker
