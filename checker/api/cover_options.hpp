// Converts the library's options for walks to the planner's.
#pragma once

#include <vervet/walk.hpp>

#include "api/machine_system.hpp"
#include "report/conditions.hpp"
#include "testgen/cover.hpp"

namespace vervet::api::detail {

/// The result refers to `system`. Throws Misuse.
vervet::testgen::Options cover_options(const MachineSystem& system, const WalkOptions& options);

/// What a report says that its verdict was limited to. A C++ function has no text to quote.
inline Conditions conditions_of(const View& view, const std::vector<std::string>& excused) {
  return {.view = view.pack ? "a C++ function" : "", .excused = excused};
}

}  // namespace vervet::api::detail
