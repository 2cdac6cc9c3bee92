// Reports for programs. They are written a piece at a time, so a long trace takes no memory.
#pragma once

#include <boost/json/value.hpp>
#include <ostream>

#include "system/json.hpp"
#include "verify/check/check.hpp"

namespace vervet {

/// Without a line break at its end. The keys of `leading` come first.
void write_json(std::ostream& out, const System& system, const CheckResult& result, boost::json::object leading = {});

}  // namespace vervet
