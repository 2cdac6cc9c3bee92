// The four answers that a check or a test can give.
#pragma once

#include <cstdint>
#include <string_view>

namespace vervet {

/// Of several results, the greatest is the result of the whole.
enum class Result : uint8_t { Holds, Vacuous, Incomplete, Violated };

std::string_view to_string(Result result);
int exit_code(Result result);

}  // namespace vervet
