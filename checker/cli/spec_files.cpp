#include "cli/spec_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

std::vector<std::string> property_names(const ir::Model& model) {
  std::vector<std::string> names{"deadlock", "errors"};
  for (const ir::Property& property : model.properties) {
    if (property.heading.kind != PropertyKind::Final) names.push_back(property.heading.name);
  }
  return names;
}

void refuse_unknown_properties(const std::vector<Spec>& specs, const std::vector<std::string>& wanted) {
  std::vector<std::string> known;
  for (const Spec& spec : specs) {
    if (spec.model != nullptr) std::ranges::move(property_names(*spec.model), std::back_inserter(known));
  }
  for (const std::string& name : wanted) {
    if (std::ranges::count(known, name) == 0)
      throw InputError(fmt::format("there is no property '{}' to check", name), suggest(name, known));
  }
}

}  // namespace

void load_specs(std::vector<Spec>& specs, const Arguments& arguments) {
  const std::vector<std::string>& wanted = arguments.properties;
  std::set<std::string> used;
  for (Spec& spec : specs) {
    if (catch_interrupts() || !spec.errors.empty() || !spec.skipped.empty()) continue;
    Arguments for_this_file = arguments;
    for_this_file.timeout_start = std::chrono::steady_clock::now();
    ir::LoadOptions request = request_for(spec.paths, for_this_file);
    if (specs.size() > 1) request.used_defines = &used;
    try {
      spec.model = load_model(request);
      spec.load_time = std::chrono::steady_clock::now() - for_this_file.timeout_start;
      if (!wanted.empty() && properties_among(wanted, *spec.model).empty())
        spec.skipped = "it has none of the properties that were asked for";
    } catch (const InputError& error) {
      spec.errors = error.diagnostics();
      if (spec.errors.empty()) throw;
    } catch (const Stopped&) {
      continue;
    }
  }
  frontend::skip_libraries(specs);
  // The name may be in a file that could not be loaded, which keeps the check from passing anyway.
  if (std::ranges::any_of(specs, &Spec::is_unread)) return;
  if (specs.size() > 1) refuse_unused_defines(arguments, used);
  refuse_unknown_properties(specs, wanted);
  if (std::ranges::none_of(specs, [](const Spec& spec) { return spec.skipped.empty(); }))
    throw InputError("there is nothing to check: none of these files has an action or a property");
}

void refuse_unused_defines(const Arguments& arguments, const std::set<std::string>& used) {
  for (const auto& [name, value] : arguments.defines) {
    if (!used.contains(name)) throw InputError(fmt::format("-D {}: none of the models has such a constant", name));
  }
}

std::vector<std::string> properties_among(const std::vector<std::string>& names, const ir::Model& model) {
  std::vector<std::string> found = property_names(model);
  std::erase_if(found, [&](const std::string& name) { return std::ranges::count(names, name) == 0; });
  return found;
}

}  // namespace vervet::cli
