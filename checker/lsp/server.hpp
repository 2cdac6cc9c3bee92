// The language server. It answers from the checker's own syntax tree and resolver, so an editor and `vervet check`
// never disagree. Errors are found as each edit arrives, and the model is checked on another thread once the typing
// pauses.
#pragma once

#include <functional>
#include <iosfwd>

#include "codegen/compiled_model.hpp"
#include "verify/check/check.hpp"

namespace vervet::lsp {

using ModelChecker = std::function<CheckResult(const codegen::CompiledModel&, CheckOptions)>;

/// Serves until `exit`, or the end of the input. Returns the exit code, which is 0 only after a `shutdown`.
int serve(std::istream& in, std::ostream& out, const std::string& version, const ModelChecker& checker);

}  // namespace vervet::lsp
