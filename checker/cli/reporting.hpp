// What the commands that a CI job runs have in common: check, test, mutate, diff and graph.
#pragma once

#include <set>

#include "cli/output.hpp"
#include "report/palette.hpp"

namespace vervet::cli {

/// With several models, a -D is an error only if none of them has the constant.
void refuse_unused_defines(const Arguments& arguments, const std::set<std::string>& used);

/// Writes the format that was asked for. If that goes to a file, the text is printed too.
void write_text_or_data(const Arguments& arguments, const Output& output,
                        const std::function<void(std::ostream&, Palette)>& text,
                        const std::function<void(std::ostream&)>& data);

}  // namespace vervet::cli
