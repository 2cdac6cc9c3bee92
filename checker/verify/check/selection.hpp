// Which of a model's properties a check is asked to decide.
#pragma once

#include "verify/check/check.hpp"

namespace vervet {

/// Throws InputError if a name in `options.only` is no property.
void refuse_unknown_names(const ModelSignature& signature, const CheckOptions& options);
bool is_selected(const std::string& name, const CheckOptions& options);
bool checks_deadlock(const ModelSignature& signature, const CheckOptions& options);
/// The indices of those that are decided from states and transitions. Throws InputError if one is past a limit.
std::vector<size_t> properties_to_monitor(const ModelSignature& signature, const CheckOptions& options);

}  // namespace vervet
