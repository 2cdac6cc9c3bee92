// Finds what must happen for a model's properties to check anything. See system/vacuity.hpp for the rules.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

/// For a front end that wants vacuity to be checked, once its model is complete. It finds the actions that constants
/// switch off, gives each property its triggers, and adds the property `disabled` if some step is expected to be.
void add_vacuity_checks(Model& model, const Span& first_expect_disabled, const Evaluator& evaluator);

}  // namespace vervet::ir
