// The candidates that are tried in place of a number or a text in a failing run, the simplest first.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vervet::testing {

/// `simplest`, and then numbers ever closer to `value`.
std::vector<int64_t> simpler_numbers(int64_t value, int64_t simplest);
/// The text with pieces cut out, down to `shortest` characters, and then with pieces overwritten by `simplest`.
std::vector<std::string> simpler_texts(const std::string& text, size_t shortest, char32_t simplest);
std::string to_utf8(std::u32string_view characters);

}  // namespace vervet::testing
