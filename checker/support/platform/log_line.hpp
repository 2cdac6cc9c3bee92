// A line in a file that several processes append to. It is added in one write under a lock, so lines never mix.
#pragma once

#include <cstdint>
#include <string>

#include "support/platform/descriptor.hpp"

namespace vervet {

class LogLine {
 public:
  /// A new file is for its owner's eyes only. Throws std::system_error if the line cannot be added.
  LogLine(const std::string& path, const std::string& text);

  /// Overwrites the line's beginning with a text of the same length, and returns whether that worked. It fails if the
  /// line no longer begins with `present`, as when the file has been emptied meanwhile.
  bool replace_beginning(const std::string& present, const std::string& text) const;

 private:
  Descriptor file_;
  int64_t offset_ = 0;
};

}  // namespace vervet
