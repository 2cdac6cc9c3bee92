// The front end for .vet files. It has three passes: syntax/ parses, resolve/ finds what each name means and checks
// types, and lower/ writes the IR.
#pragma once

#include <memory>

#include "ir/load_options.hpp"

namespace vervet::vet {

class SourceProvider;

/// Throws InputError, with every error that it finds.
std::unique_ptr<ir::Model> load(const ir::LoadOptions& options);
/// The same, with the text of each file from `provider`.
std::unique_ptr<ir::Model> load_from(const ir::LoadOptions& options, const SourceProvider& provider);

}  // namespace vervet::vet
