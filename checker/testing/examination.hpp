// What every kind of test shares: it counts what the subject went through, and turns the way the test ended into a
// result.
#pragma once

#include <memory>

#include "testing/session.hpp"
#include "testing/strategies.hpp"

namespace vervet::testing {

struct Rules {
  bool compares = true;
  /// Whether a shrunk run may hold actions that the model does not enable.
  bool allows_disabled = false;
  /// Whether the timeout is how the test is meant to end.
  bool runs_until_timeout = false;
};

class Examination {
 public:
  Examination(const System& system, SystemUnderTest& subject, Rules rules, Budget& budget);
  ~Examination();

  Session& session() { return session_; }
  /// Runs `requests`, which plays on the session and may note in the result that it is incomplete or vacuous.
  TestResult conduct(const std::function<void(TestResult&)>& requests);

  /// Told of each start and enabled step that passed.
  std::function<void(StepId)> on_step;

 private:
  struct Ledger;

  void finish(const std::function<void(TestResult&)>& requests);
  void count(const Passed& passed);
  Requests shortest_run_to(const Word* state);
  void explain_model_error(const Requests& run);

  const System& system_;
  SystemUnderTest& subject_;
  Rules rules_;
  Budget& budget_;
  Session session_;
  TestResult result_;
  std::unique_ptr<Ledger> ledger_;
};

}  // namespace vervet::testing
