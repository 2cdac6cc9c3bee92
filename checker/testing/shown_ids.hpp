// Puts the program's own ids into the trace of a test.
#pragma once

#include "testing/invented_ids.hpp"

namespace vervet::testing {

/// `trace` shows the `run`, in which the bindings were made. A member has its id from the step that brought it into
/// use, also where only a later reply showed the id.
ShownTrace with_ids(ShownTrace trace, const System& system, const Requests& run, std::span<const IdBinding> bindings);

}  // namespace vervet::testing
