// What the commands that a CI job runs have in common: check, test, mutate, diff and graph.
#pragma once

#include <set>

#include "cli/output.hpp"
#include "ir/model.hpp"
#include "report/palette.hpp"

namespace vervet::cli {

Options joined(std::initializer_list<Options> groups);
/// With several models, a -D is an error only if none of them has the constant.
void refuse_unused_defines(const Arguments& arguments, const std::set<std::string>& used);
/// Throws InputError if writing `output` would replace `input`.
void protect(const std::string& input, const std::string& output);
/// Keeps --output from replacing a file that the model imports.
void protect_sources(const ir::Model& model, const Arguments& arguments);

/// Writes the format that was asked for. If that goes to a file, the text is printed too.
void write_text_or_data(const Arguments& arguments, const Output& output,
                        const std::function<void(std::ostream&, Palette)>& text,
                        const std::function<void(std::ostream&)>& data);

}  // namespace vervet::cli
