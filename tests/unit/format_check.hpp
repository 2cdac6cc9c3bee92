// What the formatter promises for any text. The unit tests and the fuzzer both ask it.
#pragma once

#include <string>

namespace vervet::test_support {

struct FormatCheck {
  /// Whether the text is a valid model.
  bool has_ir = false;
  /// The promise that was broken, if any.
  std::string failure;
};

/// Formatting must keep the IR and every comment, and change nothing the second time. Imports are found from `path`.
FormatCheck check_formatting(const std::string& path, const std::string& text);

}  // namespace vervet::test_support
