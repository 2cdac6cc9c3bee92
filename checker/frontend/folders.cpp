#include "frontend/folders.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "frontend/front_end.hpp"
#include "support/file_guard.hpp"

namespace vervet::frontend {
namespace {

namespace fs = std::filesystem;

/// Other tools use the endings .json and .m too. A file that cannot be read may be a model.
bool may_be_model(const std::string& path, const FrontEnd& front_end) {
  constexpr size_t most_bytes = size_t{4} << 20;
  std::error_code error;
  if (fs::is_other(path, error)) return false;
  std::ifstream stream(path, std::ios::binary);
  if (!stream) return true;
  std::string text(std::min<size_t>(fs::file_size(path, error), most_bytes), '\0');
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  // Without its zero bytes, UTF-16 reads as ASCII.
  std::erase(text, '\0');
  return std::ranges::any_of(front_end.keywords, [&](std::string_view word) { return boost::icontains(text, word); });
}

class SpecFinder {
 public:
  std::vector<Spec> find(const std::vector<std::string>& operands) && {
    for (const std::string& operand : operands) add_operand(operand);
    // These come last, because a later operand may have named the same file.
    for (Spec& spec : passed_over_) {
      if (is_new(spec.paths[0])) specs_.push_back(std::move(spec));
    }
    return std::move(specs_);
  }

 private:
  bool is_new(const std::string& path) { return files_.insert(resolved_path(path)).second; }

  void add_error(const std::string& path, const std::string& message) {
    specs_.push_back({.paths = {path}, .errors = {{Location{path}, message}}});
  }

  void add_operand(const std::string& path) {
    if (is_folder(path)) {
      if (!add_folder(path)) add_error(path, "there is no .vet file in this folder");
      return;
    }
    if (!is_new(path)) return;
    size_t index = specs_.size();
    if (const FrontEnd* front_end = find_front_end(path); front_end != nullptr && front_end->joins_files)
      index = joined_specs_.emplace(front_end, index).first->second;
    if (index == specs_.size()) specs_.emplace_back();
    specs_[index].paths.push_back(path);
  }

  /// Returns whether the folder has a file to check, or an error.
  bool add_folder(const std::string& folder) {
    const auto [entry, is_first_visit] = folders_.emplace(resolved_path(folder), false);
    bool& has_specs = entry->second;
    if (!is_first_visit) return has_specs;
    std::set<fs::path> paths;
    std::error_code error;
    for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator(); next.increment(error))
      paths.insert(next->path());
    if (error) add_error(folder, "cannot read this folder: " + error.message());
    has_specs = static_cast<bool>(error);
    for (const fs::path& path : paths) has_specs |= add_entry(path);
    return has_specs;
  }

  /// Returns the same for one entry of a folder.
  bool add_entry(const std::string& path) {
    std::error_code error;
    if (fs::is_directory(path, error)) return add_folder(path);
    const FrontEnd* front_end = find_front_end(path);
    if (front_end != nullptr && front_end->is_found_in_folders) {
      if (is_new(path)) specs_.push_back({.paths = {path}, .is_from_folder = true});
      return true;
    }
    if (error == std::errc::permission_denied) {
      add_error(path, "cannot tell whether this holds models: " + error.message());
      return true;
    }
    if (error) {
      passed_over_.push_back({.paths = {path}, .skipped = "this link leads nowhere"});
    } else if (front_end != nullptr && may_be_model(path, *front_end)) {
      protect_input(path);
      passed_over_.push_back(
          {.paths = {path}, .skipped = std::string(front_end->name) + " are checked only when named"});
    }
    return false;
  }

  std::vector<Spec> specs_;
  std::vector<Spec> passed_over_;
  std::set<fs::path> files_;
  /// What `add_folder` has found in each folder so far.
  std::map<fs::path, bool> folders_;
  /// The index of the one spec for all the files of each format whose files join.
  std::map<const FrontEnd*, size_t> joined_specs_;
};

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

std::vector<Spec> find_specs(const std::vector<std::string>& operands) { return SpecFinder().find(operands); }

void skip_libraries(std::vector<Spec>& specs) {
  std::set<fs::path> imported;
  for (const Spec& spec : specs) {
    for (size_t i = 1; spec.model != nullptr && i < spec.model->sources.size(); ++i)
      imported.insert(resolved_path(spec.model->sources[i].path()));
  }
  for (Spec& spec : specs) {
    if (spec.model == nullptr || !spec.is_from_folder || !imported.contains(resolved_path(spec.paths[0]))) continue;
    if (spec.model->actions.empty() && spec.model->properties.empty())
      spec.skipped = "it has no action or property, and is checked where it is imported";
  }
}

}  // namespace vervet::frontend
