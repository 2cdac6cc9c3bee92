// Whether a model's constants alone decide a condition, as `LOSSY = false` decides `LOSSY and len(net) > 0`.
#pragma once

#include "ir/builder.hpp"

namespace vervet::ir {

/// Whether constants keep `condition` from having the value `truth`, in every state and for all its `parameters`.
/// A test of the parameters alone, such as `i > 5`, is no switch: it must involve a declared constant.
bool constants_rule_out(const Node* condition, bool truth, std::span<const Variable* const> parameters, Builder& build,
                        const Evaluator& evaluator);

}  // namespace vervet::ir
