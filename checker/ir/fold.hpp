// Constant folding of the common cases. The rest is left to generated code.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

/// The packed value of a node whose arguments are all literals, unless that is an error or is not a common case.
std::optional<std::vector<Word>> fold(const Node& node);

}  // namespace vervet::ir
