// Enums with payloads, `match` and `is`.
#pragma once

#include "frontend/vet/resolve/context.hpp"

namespace vervet::vet {

const Type* resolve_enum_with_payloads(Context& context, const Syntax& declaration);
const Term* resolve_match_statement(Context& context, const Syntax& syntax);
const Term* resolve_match_value(Context& context, const Syntax& syntax, Expected expected);
const Term* resolve_is(Context& context, const Syntax& syntax);

}  // namespace vervet::vet
