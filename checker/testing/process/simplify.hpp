// Makes drawn values plain, so that what is left odd in a failure's data is what causes it.
#pragma once

#include "system/concrete_values.hpp"

namespace vervet::testing::process {

/// Keeps each change after which `still_fails`, also if that throws. The values stay distinct, and within their type.
void simplify(ConcreteValues& drawn, const SymmetricType& symmetric_type, const std::function<bool()>& still_fails);

}  // namespace vervet::testing::process
