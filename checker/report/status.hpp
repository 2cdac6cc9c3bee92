// The word for a result in a report. A simulation that ran as asked has not been left incomplete, and has proved
// nothing either, so what it leaves undecided is `unrefuted`.
#pragma once

#include "verify/check/check.hpp"

namespace vervet {

/// For the result of the whole check, or of one of its properties.
inline std::string_view status_of(Result result, const CheckResult& whole) {
  return result == Result::Incomplete && whole.simulation && !whole.cut_short ? "unrefuted" : to_string(result);
}
inline std::string_view status_of(const CheckResult& whole) { return status_of(whole.result(), whole); }

}  // namespace vervet
