// The check of one model as JSON.
#pragma once

#include "report/conditions.hpp"
#include "system/json.hpp"
#include "verify/check/check.hpp"

namespace vervet {

/// The object starts with `first_members`. The system may be null if the result has no trace.
void write_json(JsonWriter& writer, const System* system, const CheckResult& result, const Conditions& conditions,
                const boost::json::object& first_members = {});
void write_json(std::ostream& out, const System& system, const CheckResult& result, const Conditions& conditions = {});

}  // namespace vervet
