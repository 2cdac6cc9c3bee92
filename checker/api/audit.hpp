// A search is sound only if states that it merges behave alike, and if a state behaves the same every time. A key that
// forgets a member breaks the first, and a hidden global the second, so an audit tests both.
#pragma once

#include <functional>
#include <optional>
#include <vervet/walk.hpp>

#include "verify/check/check.hpp"

namespace vervet::api::detail {

/// Runs a search, and returns how many states it visited, or nothing if it was cut short.
using AuditedSearch = std::function<std::optional<uint64_t>()>;

/// Audits the machine before and after `search`, which is not called if the first part fails. Returns the verdict on
/// the property `errors` unless the audit passes: Violated, with the two states that differ, or Incomplete at a limit.
/// Only the search is run unless the audit `is_wanted`.
std::optional<PropertyResult> search_with_audit(bool is_wanted, const MachineSpec& machine, const View& view,
                                                Budget& budget, const AuditedSearch& search);

/// The report of a walk or a test that has only a verdict on the property `errors`.
Report report_on_errors(const System& system, const PropertyResult& errors);

}  // namespace vervet::api::detail
