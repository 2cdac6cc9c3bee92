#include "verify/check/selection.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"
#include "temporal/temporal_checker.hpp"

namespace vervet {

bool is_selected(const std::string& name, const CheckOptions& options) {
  return options.only.empty() || std::ranges::count(options.only, name) > 0;
}

void refuse_unknown_names(const ModelSignature& signature, const CheckOptions& options) {
  std::vector<std::string> known{signature.deadlock.name, signature.errors.name};
  for (const PropertyInfo& property : signature.properties) {
    if (property.heading.kind != PropertyKind::Final) known.push_back(property.heading.name);
  }
  for (const std::string& name : options.only) {
    if (std::ranges::count(known, name) == 0)
      throw InputError(fmt::format("there is no property '{}' to check", name), suggest(name, known));
  }
}

bool checks_deadlock(const ModelSignature& signature, const CheckOptions& options) {
  return options.deadlock && is_selected(signature.deadlock.name, options);
}

std::vector<size_t> properties_to_monitor(const ModelSignature& signature, const CheckOptions& options) {
  std::vector<size_t> properties;
  for (size_t index = 0; index < signature.properties.size(); ++index) {
    const PropertyInfo& property = signature.properties[index];
    const PropertyHeading& heading = property.heading;
    const bool is_needed =
        heading.kind == PropertyKind::Final ? checks_deadlock(signature, options) : is_selected(heading.name, options);
    if (!is_needed || heading.kind == PropertyKind::Scenario || (heading.is_about_deadlock && !options.deadlock))
      continue;
    properties.push_back(index);
    if (property.is_temporal()) TemporalChecker::refuse_oversized(property);
  }
  return properties;
}

}  // namespace vervet
