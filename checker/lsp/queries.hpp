// The answers to an editor's questions about a document. An offset is a byte of the analysis's own file.
#pragma once

#include "lsp/workspace.hpp"

namespace vervet::lsp {

// navigation.cpp
/// As in "var door_open: bool".
std::string describe(const vet::Symbol& symbol);
/// Its `///` text.
std::string description_of(const Analysis& analysis, const vet::Symbol& symbol);
json::value hover(const Analysis& analysis, uint32_t offset, bool in_markdown);
json::value definition(const Workspace& workspace, const Analysis& analysis, uint32_t offset);
json::array outline(const Workspace& workspace, const Analysis& analysis, bool is_nested);

// references.cpp. These look in every model that reads the file with the declaration.
json::array references(const Workspace& workspace, const Analysis& analysis, uint32_t offset, bool with_declaration);
json::value prepare_rename(const Analysis& analysis, uint32_t offset);
/// Throws RequestError if the new name would change what any of those models means.
json::value rename(const Workspace& workspace, const Analysis& analysis, uint32_t offset, const std::string& name);

// completion.cpp
json::array completions(const Workspace& workspace, const Analysis& analysis, uint32_t offset);

}  // namespace vervet::lsp
