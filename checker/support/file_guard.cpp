#include "support/file_guard.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

#include "support/source.hpp"

namespace vervet {
namespace {

/// Maps the full path of each file to the name that the user gave. Full paths survive a change of the working folder.
using NamedFiles = std::map<std::filesystem::path, std::string>;

/// The lists belong to the whole process, as its files do, so that no reader can go round them.
struct GuardedFiles {
  std::mutex mutex;
  NamedFiles inputs;
  NamedFiles outputs;
};

GuardedFiles& guarded_files() {
  static GuardedFiles files;
  return files;
}

/// Writing to a terminal or a pipe replaces nothing, so those never match.
const std::string* find_same_file(const NamedFiles& files, const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_other(path, error)) return nullptr;
  const auto found = std::ranges::find_if(files, [&](const NamedFiles::value_type& file) {
    return file.first == path || std::filesystem::equivalent(file.first, path, error);
  });
  return found != files.end() ? &found->second : nullptr;
}

InputError input_at_risk(const std::string& input) {
  return {Location{input}, "the output would replace this input", "write it to another file"};
}

std::vector<std::string> split_at_any(const std::string& text, const char* separators) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(separators));
  return parts;
}

}  // namespace

std::filesystem::path resolved_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  const std::filesystem::path canonical = std::filesystem::weakly_canonical(absolute, error);
  return error ? absolute : canonical;
}

void protect_input(const std::string& path) {
  GuardedFiles& files = guarded_files();
  const std::scoped_lock lock(files.mutex);
  const auto input = files.inputs.emplace(resolved_path(path), path).first;
  if (find_same_file(files.outputs, input->first) != nullptr) throw input_at_risk(path);
}

void protect_program(std::span<const std::string> command) {
  std::vector<std::string> paths(command.begin(), command.end());
  // A word may also be an option with a file, as in --script=run.py, or a line for a shell.
  for (const std::string& word : command)
    std::ranges::move(split_at_any(word, " \t\n=;&|<>()'\""), std::back_inserter(paths));
  if (const char* folders = std::getenv("PATH")) {
    for (const std::string& folder : split_at_any(folders, ":"))
      paths.push_back(std::filesystem::path(folder) / command[0]);
  }
  for (const std::string& path : paths) {
    if (std::error_code missing; std::filesystem::is_regular_file(path, missing)) protect_input(path);
  }
}

void allow_rewriting(const std::string& path) {
  GuardedFiles& files = guarded_files();
  const std::scoped_lock lock(files.mutex);
  files.inputs.erase(resolved_path(path));
}

void claim_output(const std::string& path) {
  refuse_to_replace_input(path);
  GuardedFiles& files = guarded_files();
  const std::scoped_lock lock(files.mutex);
  if (!files.outputs.emplace(resolved_path(path), path).second)
    throw InputError(Location{path}, "two reports would be written here");
}

void refuse_to_replace_input(const std::string& path) {
  GuardedFiles& files = guarded_files();
  const std::scoped_lock lock(files.mutex);
  if (const std::string* input = find_same_file(files.inputs, resolved_path(path))) throw input_at_risk(*input);
}

}  // namespace vervet
