// The one style of .vet files. Like gofmt, it keeps the author's line breaks where the style allows one, and decides
// all spaces and indentation. It also breaks lines that are too long.
#pragma once

#include <string>

namespace vervet::vet {

/// The text in that style, with the line ends that its first line has. Throws InputError for a syntax error.
std::string formatted(const std::string& path, std::string_view text);

}  // namespace vervet::vet
