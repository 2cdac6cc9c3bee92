// Makes a failure as short and plain as it can be, and finds out whether it repeats.
#pragma once

#include "testing/examination.hpp"

namespace vervet::testing {

struct Shrunk {
  FailingRun failure;
  /// The request at which the test itself failed.
  Request first_failed;
};

/// Takes over from a session that has just thrown. `count` is told of requests that turn out to have passed before it.
Shrunk shrink(const System& system, SystemUnderTest& subject, Session& failed, const Mismatch& mismatch, Rules rules,
              Budget& budget, const std::function<void(const Passed&)>& count);

}  // namespace vervet::testing
