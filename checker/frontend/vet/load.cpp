#include "frontend/vet/load.hpp"

#include "frontend/vet/lower/lower.hpp"
#include "frontend/vet/resolve/resolve.hpp"

namespace vervet::vet {

std::unique_ptr<ir::Model> load(const ir::LoadOptions& options) {
  Resolution resolution = resolve(options, SourceProvider());
  resolution.errors.throw_if_failed();
  lower_program(resolution.program, *resolution.model, options.evaluator);
  return std::move(resolution.model);
}

}  // namespace vervet::vet
