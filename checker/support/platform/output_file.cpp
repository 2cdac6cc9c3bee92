#include "support/platform/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "support/file_guard.hpp"
#include "support/platform/signals.hpp"
#include "support/source.hpp"

namespace vervet {
namespace {

namespace fs = std::filesystem;

InputError write_error(const std::string& path, int error) {
  return {Location{path}, "cannot write this file: " + std::generic_category().message(error)};
}

/// A temporary file beside the target, which is removed unless it has been renamed.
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

/// Returns the error number, or 0.
int write_stream(const fs::path& path, std::ios::openmode mode, const std::function<void(std::ostream&)>& contents) {
  std::ofstream stream(path, std::ios::binary | mode);
  if (!stream) return errno;
  contents(stream);
  stream.close();
  if (stream) return 0;
  return errno != 0 ? errno : EIO;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (fs::is_directory(status)) throw write_error(path_, EISDIR);
  // The two prefixes name one of our own streams, which the shell may have pointed at a file.
  is_stream_ = fs::is_other(status) || path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/");
  target_ = is_stream_ ? fs::absolute(path_) : resolved_path(path_);
  claim_output(path_);
  if (fs::exists(status) && access(target_.c_str(), W_OK) != 0) throw write_error(path_, errno);
  if (is_stream_) return;
  const Draft draft(target_);
  if (const int error = write_stream(draft.path, std::ios::trunc, [](std::ostream&) {})) {
    throw InputError(Location{path_}, fmt::format("cannot write in the folder '{}': {}", target_.parent_path().string(),
                                                  std::generic_category().message(error)));
  }
}

void OutputFile::refuse_input() const { refuse_to_replace_input(target_); }

void OutputFile::write(const std::function<void(std::ostream&)>& contents) const {
  refuse_input();
  if (is_stream_) {
    if (const int error = write_stream(target_, std::ios::app, contents)) throw write_error(path_, error);
    return;
  }
  const Draft draft(target_);
  if (const int error = write_stream(draft.path, std::ios::trunc, contents)) throw write_error(path_, error);
  std::error_code failure;
  if (const fs::file_status old = fs::status(target_, failure); fs::exists(old))
    fs::permissions(draft.path, old.permissions(), failure);
  fs::rename(draft.path, target_, failure);
  if (!failure) return;
  // A file that is mounted on its own, as in a container, or is another user's in /tmp, can be written but not
  // replaced.
  const auto copy_draft = [&](std::ostream& out) {
    std::ifstream in(draft.path, std::ios::binary);
    if (in.peek() != EOF) out << in.rdbuf();
  };
  if (const int error = write_stream(target_, std::ios::trunc, copy_draft)) throw write_error(path_, error);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

}  // namespace vervet
