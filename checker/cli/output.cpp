#include "cli/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cstdlib>
#include <iostream>

#include "cli/console.hpp"
#include "support/file_guard.hpp"
#include "support/source.hpp"
#include "testing/seed_log.hpp"

namespace vervet::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& path, int error) {
  throw InputError(Location{path}, "cannot write this file: " + std::generic_category().message(error));
}

/// Removes its file unless that has been renamed.
struct Draft {
  explicit Draft(const fs::path& target) : path(target.parent_path() / fmt::format(".vervet-{}.part", getpid())) {
    remove_if_interrupted(path.c_str());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    unlink(path.c_str());
    remove_if_interrupted(nullptr);
  }

  fs::path path;
};

std::vector<std::string> split_at(const std::string& whole, const char* separators) {
  std::vector<std::string> parts;
  return boost::split(parts, whole, boost::is_any_of(separators));
}

/// A word may be a file, an option with a file, or a script for a shell that names files.
void protect_program(const std::vector<std::string>& command) {
  std::vector<std::string> paths = command;
  for (const std::string& word : command)
    std::ranges::move(split_at(word, " \t\n=;&|<>()'\""), std::back_inserter(paths));
  if (const char* folders = std::getenv("PATH")) {
    for (const std::string& folder : split_at(folders, ":")) paths.push_back(fs::path(folder) / command[0]);
  }
  for (const std::string& path : paths) {
    if (std::error_code missing; fs::is_regular_file(path, missing)) protect_input(path);
  }
}

}  // namespace

void protect_inputs(const Arguments& arguments) {
  for (const std::string& file : arguments.files) protect_input(file);
  if (arguments.replay) protect_input(*arguments.replay);
  if (!arguments.command.empty()) protect_program(arguments.command);
  protect_input(seed_log_path());
}

Option output_option() { return {"output,o", text(&Arguments::output, "FILE"), "write the result to this file"}; }

Output::Output(std::optional<std::string> path) : path_(path == "-" ? std::nullopt : std::move(path)) {
  if (!path_) return;
  std::error_code error;
  const fs::file_status status = fs::status(*path_, error);
  if (fs::is_directory(status)) fail(*path_, EISDIR);
  // These name one of our own streams, which the shell may have pointed at a file.
  is_special_ = fs::is_other(status) || path_->starts_with("/dev/std") || path_->starts_with("/dev/fd/");
  target_ = is_special_ ? fs::path(*path_) : fs::weakly_canonical(fs::current_path() / *path_, error);
  claim_output(*path_);
  if (fs::exists(status) && access(target_.c_str(), W_OK) != 0) fail(*path_, errno);
  if (!is_special_ && !std::ofstream(Draft(target_).path)) fail(*path_, errno);
}

Output::Output(const Arguments& arguments) : Output(arguments.output) {
  protect_inputs(arguments);
  constexpr std::array endings{".json", ".xml", ".sarif", ".md", ".html", ".svg", ".png", ".cpp"};
  if (path_ && arguments.typed.at("format").empty() && std::ranges::count(endings, fs::path(*path_).extension()) > 0)
    print_warning(
        {Location{*path_}, fmt::format("this will be written as {}; --format chooses", to_string(arguments.format))});
}

void Output::refuse_input() const {
  if (path_) refuse_to_replace_input(target_);
}

void Output::write(const std::function<void(std::ostream&)>& contents) const {
  clear_progress();
  if (!path_) {
    contents(std::cout);
    flush_standard_output();
    return;
  }
  refuse_input();
  const Draft draft(target_);
  std::ofstream stream(is_special_ ? target_ : draft.path,
                       std::ios::binary | (is_special_ ? std::ios::app : std::ios::trunc));
  contents(stream);
  stream.close();
  if (!stream) fail(*path_, errno);
  if (is_special_) return;
  std::error_code error;
  if (const fs::file_status old = fs::status(target_, error); fs::exists(old))
    fs::permissions(draft.path, old.permissions(), error);
  fs::rename(draft.path, target_, error);
  if (error) fail(*path_, error.value());
}

}  // namespace vervet::cli
