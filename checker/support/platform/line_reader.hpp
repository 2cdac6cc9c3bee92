// Reads a file or a pipe a line at a time, in memory that does not depend on its length.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "support/platform/descriptor.hpp"

namespace vervet {

/// Its functions throw InputError if they cannot read, and Stopped once `stop` is set.
class LineReader {
 public:
  /// The path "-" means standard input.
  LineReader(const std::string& path, const std::atomic<bool>& stop);

  /// Returns false at the end. The line has no line feed, and is valid until the next call.
  bool next(std::string_view& line);

 private:
  /// Returns false at the end.
  bool read_more();

  Descriptor file_;
  const std::atomic<bool>& stop_;
  std::string buffer_;
  size_t begin_ = 0;
  bool has_ended_ = false;
};

}  // namespace vervet
