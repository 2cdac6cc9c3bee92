// Hints for common mistakes, as a table.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace vervet {

/// What to say to someone who wrote `found` where `expected` belongs. Either may be empty, for anything.
struct Advice {
  std::string_view expected;
  std::string_view found;
  std::string_view hint;
};

/// The first hint that fits, or none.
inline std::string advise(std::span<const Advice> advice, std::string_view expected, std::string_view found) {
  const auto fitting = std::ranges::find_if(advice, [&](const Advice& one) {
    return (one.expected.empty() || one.expected == expected) && (one.found.empty() || one.found == found);
  });
  return fitting != advice.end() ? std::string(fitting->hint) : "";
}

}  // namespace vervet
