// A file that is replaced only once its new contents are complete.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <ostream>

namespace vervet {

class OutputFile {
 public:
  /// Throws InputError at once if the file could not be written or is an input, so that no work is lost.
  explicit OutputFile(std::string path);

  /// Throws InputError if the file has been read as an input since.
  void refuse_input() const;
  /// Throws InputError if not everything could be written.
  void write(const std::function<void(std::ostream&)>& contents) const;

 private:
  std::string path_;
  /// The full path, with links followed.
  std::filesystem::path target_;
  /// A device or a pipe cannot be replaced, so it is written to directly.
  bool is_stream_ = false;
};

bool is_terminal(std::FILE* stream);

}  // namespace vervet
