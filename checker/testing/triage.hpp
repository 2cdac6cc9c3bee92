// What follows a failure: finding the request and the run that it belongs to, shrinking it, and seeing if it repeats.
#pragma once

#include "testing/test_run.hpp"

namespace vervet::testing {

struct TriagedFailure {
  FailingRun failure;
  /// The request at which the test itself failed.
  Request first_failed;
};

/// Takes over from a session that has just thrown. `count` is told of requests that turn out to have passed before it.
TriagedFailure triage(const System& system, SystemUnderTest& sut, Session& failed, const Mismatch& mismatch,
                      TestRules rules, Budget& budget, const std::function<void(const Passed&)>& count);

}  // namespace vervet::testing
