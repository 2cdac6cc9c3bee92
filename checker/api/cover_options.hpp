// The planner's options, from the library's.
#pragma once

#include <vervet/walk.hpp>

#include "api/machine_system.hpp"
#include "testgen/cover.hpp"

namespace vervet::api::detail {

/// They refer to `system`. Throws Misuse.
vervet::testgen::Options cover_options(const MachineSystem& system, const WalkOptions& options);

}  // namespace vervet::api::detail
