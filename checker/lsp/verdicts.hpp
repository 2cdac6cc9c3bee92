// Checks an open document, and says what became of each property in the document's own places.
#pragma once

#include "lsp/findings.hpp"
#include "lsp/server.hpp"

namespace vervet::lsp {

/// With 0 seconds, it only loads the model. Throws Stopped if `cancelled` is set before there is a result.
Findings check_document(const Workspace& workspace, const Document& document, const ModelChecker& checker,
                        double seconds, const std::atomic<bool>& cancelled);

}  // namespace vervet::lsp
