// Enums with payloads, `match` and `is`.
#pragma once

#include <functional>

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

// payloads.cpp
/// The enum that is expected, with payloads or without, if any.
const Type* expected_enum(Expected expected);
const Type* resolve_enum_with_payloads(Context& context, const Syntax& declaration);
/// The member that a name or a call stands for, if any. The expected enum decides among several.
const Symbol* find_member(Context& context, const Syntax& syntax, Expected expected);
/// `Ack(2)`, `Ack(index: 2)` or `Vote`, perhaps after the name of the enum.
const Term* resolve_member(Context& context, const Type* enum_type, const Syntax& syntax);

// matching.cpp
const Term* resolve_match_statement(Context& context, const Syntax& syntax);
const Term* resolve_match_value(Context& context, const Syntax& syntax, Expected expected);
const Term* resolve_is(Context& context, const Syntax& syntax);

/// A condition, with the names that its `is` tests give to the code that it guards.
struct Condition {
  const Term* test = nullptr;
  /// A Let for each name. They must run right after the test has passed, in the same state.
  Terms lets;
};

/// Whether this is an `is` that binds names, or an `and` that has one.
bool binds_names(const Syntax& condition);
/// Declares the names in the current scope.
Condition resolve_binding_condition(Context& context, const Syntax& syntax);
/// The same above a block. An error is recorded, so that the block is still checked.
Condition resolve_binding_head(Context& context, const Syntax& syntax);
/// An expression or a statement, with the Lets in force.
const Term* with_lets(Context& context, const Terms& lets, const Term* code);

/// For a condition in a temporal formula, whose names must keep their values in later states. Each name becomes a
/// Loop over its type, and the condition also says that the name equals its field. `resolve_rest` checks the
/// operands that bind nothing.
const Term* resolve_quantified_condition(Context& context, const Syntax& syntax, Terms& loops,
                                         const std::function<const Term*(const Syntax&)>& resolve_rest);

}  // namespace vervet::vet
