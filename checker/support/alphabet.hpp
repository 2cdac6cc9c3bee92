// The characters that random text may use, as users write them down.
#pragma once

#include <string>
#include <string_view>

namespace vervet {

/// Expands ranges, as in "a-z0-9_", and sorts. Throws std::invalid_argument with what is wrong.
std::u32string expand_alphabet(std::string_view text);

}  // namespace vervet
