// The front end for .vet files. It has three passes: syntax/ parses, resolve/ finds what each name means and checks
// types, and lower/ writes the IR.
#pragma once

#include <memory>

#include "ir/load_options.hpp"

namespace vervet::vet {

/// Throws InputError, with every error that it finds.
std::unique_ptr<ir::Model> load(const ir::LoadOptions& options);

}  // namespace vervet::vet
