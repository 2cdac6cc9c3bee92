#include "frontend/vet/load.hpp"

#include "frontend/vet/lower/lower.hpp"
#include "frontend/vet/lower/time.hpp"
#include "frontend/vet/resolve/resolve.hpp"

namespace vervet::vet {

namespace {

Resolution read_with_scale(const ir::LoadOptions& options, const SourceProvider& provider, TimeScale scale) {
  Resolution resolution = resolve(options, provider, std::move(scale));
  resolution.errors.throw_if_failed();
  lower_program(resolution.program, *resolution.model, options.evaluator, options.may_intern_arguments);
  return resolution;
}

}  // namespace

std::unique_ptr<ir::Model> load(const ir::LoadOptions& options) { return load_from(options, SourceProvider()); }

std::unique_ptr<ir::Model> load_from(const ir::LoadOptions& options, const SourceProvider& provider) {
  Resolution first = read_with_scale(options, provider, {});
  if (!first.program.time.first_use) return std::move(first.model);
  const TimeScale scale = find_time_scale(first.program, *first.model, options);
  std::unique_ptr<ir::Model> model = read_with_scale(options, provider, scale).model;
  model->warnings.insert(model->warnings.end(), scale.warnings.begin(), scale.warnings.end());
  return model;
}

}  // namespace vervet::vet
