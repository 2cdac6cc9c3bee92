// Places as the protocol names them: a file by its URI, lines from 0, and columns from 0 in UTF-16 code units.
#pragma once

#include "lsp/connection.hpp"
#include "support/source.hpp"

namespace vervet::lsp {

/// A URI that names no file, such as that of a new buffer, stands for itself.
std::string path_of_uri(const std::string& uri);
std::string uri_of_path(const std::string& path);

/// The byte that a position names. A position past the end of a line, or of the text, names that end.
uint32_t offset_of(std::string_view text, const json::value& parameters, const std::string& pointer);
/// `line` is the text of the line that `where` is on.
json::object position_of(const Location& where, std::string_view line);
json::object position_of(const SourceFile& file, uint32_t offset);
json::object range_of(const Span& span);
json::object range_of(const Diagnostic& diagnostic);

}  // namespace vervet::lsp
