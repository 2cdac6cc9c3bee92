// Clocks, urgent actions, deadlines, and the built-in action `elapse`.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

/// Each `clock` in the text is a type of its own.
const Type* resolve_clock_type(Context& context, const Syntax& syntax);
void resolve_urgency(Context& context, const Syntax& declaration, Program::Action& action);
void resolve_expected_time(Context& context, const Syntax& declaration);
/// The literal that `within: N` gives.
const Node* resolve_deadline(Context& context, const Syntax& within);

/// Whether the name means the built-in action, because the model has none of its own that is called so.
bool names_elapse(const Context& context, const Syntax& name);
/// The built-in action, which comes after all of the model's own.
const Symbol& elapse_action(Context& context, const Span& use);
/// If the model is timed, adds `elapse` and the fairness that time brings. All declarations have been checked.
void complete_timed_program(Context& context);

}  // namespace vervet::vet
