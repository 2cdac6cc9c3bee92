// Makes a failure as short and plain as it can be, and finds out whether it repeats.
#pragma once

#include "testing/examination.hpp"

namespace vervet::testing {

struct Shrunk {
  Failure failure;
  /// The move at which the test itself failed.
  Move first_failed;
};

/// Takes over from a session that has just thrown. `count` is told of moves that turn out to have passed before it.
Shrunk shrink(const System& system, SystemUnderTest& subject, Session& failed, const Complaint& complaint, Rules rules,
              Budget& budget, const std::function<void(const Passed&)>& count);

}  // namespace vervet::testing
