#include "cli/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "cli/console.hpp"
#include "support/source.hpp"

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

}  // namespace

Option output_option() { return {"output,o", "FILE", "write the result to this file"}; }

Output::Output(std::optional<std::string> path) : path_(path == "-" ? std::nullopt : std::move(path)) {
  if (!path_) return;
  std::error_code error;
  const fs::file_status status = fs::status(*path_, error);
  if (fs::is_directory(status)) fail(*path_, EISDIR);
  // These name one of our own streams, which the shell may have pointed at a file.
  is_special_ = fs::is_other(status) || path_->starts_with("/dev/std") || path_->starts_with("/dev/fd/");
  target_ = is_special_ ? fs::path(*path_) : fs::weakly_canonical(fs::current_path() / *path_, error);
  if (fs::exists(status) && access(target_.c_str(), W_OK) != 0) fail(*path_, errno);
  if (!is_special_ && !std::ofstream(Draft(target_).path)) fail(*path_, errno);
}

Output::Output(const Arguments& arguments) : Output(arguments.text("output")) {
  for (const std::string& file : arguments.files) {
    std::error_code missing;
    if (path_ && fs::equivalent(file, *path_, missing))
      throw InputError(Location{file}, "--output would replace this input");
  }
  constexpr std::array endings{".json", ".xml", ".sarif", ".md", ".html", ".svg", ".png", ".cpp"};
  if (path_ && !arguments.has("format") && std::ranges::count(endings, fs::path(*path_).extension()) > 0)
    print_warning(
        {Location{*path_}, fmt::format("this will be written as {}; --format chooses", arguments.choice("format"))});
}

void Output::write(const std::function<void(std::ostream&)>& contents) const {
  clear_progress();
  if (!path_) {
    contents(std::cout);
    flush_standard_output();
    return;
  }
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
