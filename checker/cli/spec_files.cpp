#include "cli/spec_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "frontend/front_end.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

namespace fs = std::filesystem;

fs::path identity_of(const fs::path& path) {
  std::error_code error;
  const fs::path canonical = fs::canonical(path, error);
  return error ? path : canonical;
}

class Finder {
 public:
  void add_operand(const std::string& path) {
    const frontend::FrontEnd* front_end = frontend::find_front_end(path);
    if (is_folder(path)) {
      if (!add_folder(path)) fail(path, "there is no .vet file in this folder");
    } else if (front_end == nullptr || !front_end->joins_files) {
      add_file(path, false);
    } else if (seen_.emplace(identity_of(path), true).second) {
      const auto [joined, is_first] = joined_specs_.emplace(front_end, specs.size());
      if (is_first) specs.emplace_back();
      specs[joined->second].paths.push_back(path);
    }
  }

  std::vector<Spec> specs;

 private:
  void fail(const std::string& path, const std::string& message) {
    specs.push_back({.paths = {path}, .errors = {{Location{path}, message}}});
  }

  void add_file(const fs::path& path, bool is_from_folder) {
    if (seen_.emplace(identity_of(path), true).second) specs.push_back({{path.string()}, is_from_folder});
  }

  /// Returns whether there is anything in it to report on. Links are followed, each folder once.
  bool add_folder(const fs::path& folder) {
    const auto [entry, is_new] = seen_.emplace(identity_of(folder), false);
    if (!is_new) return entry->second;
    std::set<fs::path> paths;
    std::error_code error;
    for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator(); next.increment(error))
      paths.insert(next->path());
    if (error) fail(folder.string(), "cannot read this folder: " + error.message());
    entry->second = static_cast<bool>(error);
    for (const fs::path& path : paths) {
      const frontend::FrontEnd* front_end = frontend::find_front_end(path.string());
      if (is_folder(path)) {
        entry->second |= add_folder(path);
      } else if (front_end != nullptr && front_end->is_found_in_folders) {
        add_file(path, true);
        entry->second = true;
      }
    }
    return entry->second;
  }

  std::map<fs::path, bool> seen_;
  /// The one spec for all the files of each format whose files join.
  std::map<const frontend::FrontEnd*, size_t> joined_specs_;
};

std::vector<std::string> property_names(const ir::Model& model) {
  std::vector<std::string> names{"deadlock", "errors"};
  for (const ir::Property& property : model.properties) {
    if (property.heading.kind != PropertyKind::Final) names.push_back(property.heading.name);
  }
  return names;
}

/// A file of types and functions would be one state that cannot change, which is no deadlock of anyone's machine.
void skip_libraries(std::vector<Spec>& specs) {
  std::set<fs::path> imported;
  for (const Spec& spec : specs) {
    for (size_t i = 1; spec.model != nullptr && i < spec.model->sources.size(); ++i)
      imported.insert(identity_of(spec.model->sources[i].path()));
  }
  for (Spec& spec : specs) {
    if (spec.model == nullptr || !spec.is_from_folder || !imported.contains(identity_of(spec.paths[0]))) continue;
    if (spec.model->actions.empty() && spec.model->properties.empty())
      spec.skipped = "it has no action or property, and is checked where it is imported";
  }
}

void refuse_unknown_properties(const std::vector<Spec>& specs, const std::vector<std::string>& wanted) {
  std::vector<std::string> known;
  for (const Spec& spec : specs) std::ranges::move(property_names(*spec.model), std::back_inserter(known));
  for (const std::string& name : wanted) {
    if (std::ranges::count(known, name) == 0)
      throw InputError(fmt::format("there is no property '{}' to check", name), suggest(name, known));
  }
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

std::vector<Spec> find_specs(const std::vector<std::string>& operands) {
  Finder finder;
  for (const std::string& operand : operands) finder.add_operand(operand);
  return std::move(finder.specs);
}

void load_specs(std::vector<Spec>& specs, const Arguments& arguments) {
  const std::vector<std::string>& wanted = arguments.properties;
  std::set<std::string> used;
  for (Spec& spec : specs) {
    if (catch_interrupts()) throw Stopped();
    if (!spec.errors.empty()) continue;
    ir::LoadOptions request = request_for(spec.paths, arguments);
    if (specs.size() > 1) request.used_defines = &used;
    try {
      spec.model = load_model(request);
      if (!wanted.empty() && properties_among(wanted, *spec.model).empty())
        spec.skipped = "it has none of the properties that were asked for";
    } catch (const InputError& error) {
      spec.errors = error.diagnostics();
      if (spec.errors.empty()) throw;
    }
  }
  skip_libraries(specs);
  // The name may be in a file that could not be read, and that is an error already.
  if (std::ranges::any_of(specs, [](const Spec& spec) { return spec.model == nullptr; })) return;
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
  if (!names.empty())
    std::erase_if(found, [&](const std::string& name) { return std::ranges::count(names, name) == 0; });
  return found;
}

}  // namespace vervet::cli
