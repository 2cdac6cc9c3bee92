// Colours for a terminal.
#pragma once

#include <string>
#include <string_view>

#include "system/verdict.hpp"

namespace vervet {

struct Palette {
  bool enabled = false;

  std::string bold(std::string_view text) const { return paint("1", text); }
  std::string dim(std::string_view text) const { return paint("2", text); }
  /// In the colour of a result.
  std::string as(Result result, std::string_view text) const {
    return paint(result == Result::Holds ? "32" : result == Result::Violated ? "1;31" : "1;33", text);
  }

 private:
  std::string paint(const char* code, std::string_view text) const {
    if (!enabled || text.empty()) return std::string(text);
    return std::string("\x1b[").append(code).append("m").append(text).append("\x1b[0m");
  }
};

}  // namespace vervet
