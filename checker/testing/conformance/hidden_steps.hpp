// The steps that may have happened between two lines of a log.
#pragma once

#include "system/signature.hpp"

namespace vervet::testing {

/// The spontaneous steps, and those that match a pattern such as `tick or put(1, _)` or `not get`. Throws InputError.
std::vector<Range> hidden_steps(const ModelSignature& signature, std::span<const std::string> patterns);

}  // namespace vervet::testing
