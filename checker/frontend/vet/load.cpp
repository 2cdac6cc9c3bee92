#include "frontend/vet/load.hpp"

#include "frontend/vet/lower/lower.hpp"
#include "frontend/vet/lower/time.hpp"
#include "frontend/vet/resolve/resolve.hpp"

namespace vervet::vet {

namespace {

Resolution read_with_scale(const ir::LoadOptions& options, TimeScale scale) {
  Resolution resolution = resolve(options, SourceProvider(), std::move(scale));
  resolution.errors.throw_if_failed();
  lower_program(resolution.program, *resolution.model, options.evaluator);
  return resolution;
}

}  // namespace

std::unique_ptr<ir::Model> load(const ir::LoadOptions& options) {
  Resolution first = read_with_scale(options, {});
  if (!first.program.time.first_use) return std::move(first.model);
  const TimeScale scale = find_time_scale(first.program, *first.model, options);
  std::unique_ptr<ir::Model> model = read_with_scale(options, scale).model;
  model->warnings.insert(model->warnings.end(), scale.warnings.begin(), scale.warnings.end());
  return model;
}

}  // namespace vervet::vet
