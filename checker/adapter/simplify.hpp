// Makes drawn values plain, so that what is left odd in a failure's data is what causes it.
#pragma once

#include "draw/drawn_values.hpp"

namespace vervet::adapter {

/// Keeps each change after which `still_fails`, also if that throws. The values stay distinct, and within their type.
void simplify(DrawnValues& drawn, const Family& family, const std::function<bool()>& still_fails);

}  // namespace vervet::adapter
