// Makes the values of an `as` type plain, so that what is left odd in a failure's data is what causes it.
#pragma once

#include "system/concrete_values.hpp"

namespace vervet::testing {

/// `still_fails` is offered other values for the type's members, which are distinct and within the type. It puts them
/// in place of `values` if the failure remains with them, and says whether it does.
void shrink_values(const ValueGenerator& generator, std::vector<Value> values,
                   const std::function<bool(const std::vector<Value>&)>& still_fails);

}  // namespace vervet::testing
