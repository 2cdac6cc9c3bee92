// Keeps the model and the system under test in step. The model runs ahead where several requests can be sent at once,
// and what it expects of each waits in a queue for the reply. So the requests never depend on how fast replies come.
#pragma once

#include "support/budget.hpp"
#include "testing/oracle.hpp"

namespace vervet::testing {

/// A request that the system under test carried out as it should.
struct Passed {
  Request request;
  Outcome outcome;
  Expectation expected;
  /// What it said about refusing the request, if anything.
  std::optional<bool> refused = {};
};

/// Its functions throw TestFailure, and must then be followed by `abandon`.
class Session {
 public:
  /// Unless it `compares`, only what the system under test throws by itself is a failure. `stop` ends the model's code.
  Session(const System& system, SystemUnderTest& sut, bool compares, const std::atomic<bool>& stop);

  /// Returns the step that was taken, which differs only in `observed` arguments. Returns nothing if that is an error
  /// in the model; `model_error` then has the first such run, and the next request must be a Start.
  std::optional<StepId> play(Request request);
  /// Waits for every reply.
  void settle() { settle(pending_.size()); }
  /// Gives up the run, and returns the requests that had been sent after the last one of `run()`.
  Requests abandon(bool restart);

  /// The model after all the requests that were played.
  Oracle& model() { return model_; }
  /// The requests from the last Start up to the last one whose reply was awaited.
  const Requests& run() const { return run_; }
  /// The runs before that one, as far back as `requests_to_remember` allows.
  const Requests& past() const { return past_; }
  const std::optional<Requests>& model_error() const { return model_error_; }

  std::function<void(const Passed&)> on_passed;
  bool lockstep = false;
  size_t requests_to_remember = 0;
  /// Whether `run()` goes on past a Start, until it is abandoned.
  bool joins_runs = false;

 private:
  struct Pending {
    Request request;
    Outcome outcome;
  };

  std::optional<StepId> play_observed(Request request);
  void settle(size_t count);
  Reply perform(Request request);
  void judge(const Pending& played, const Reply& reply, const Word* state, const Word* result);
  [[noreturn]] void reject_refusal(Request request, const Word* state);
  void note_model_error(Requests run);

  const ModelSignature& signature_;
  SystemUnderTest& sut_;
  Connection& connection_;
  bool compares_;
  Oracle model_;
  Requests run_;
  Requests past_;
  std::vector<Pending> pending_;
  /// The state and the result that the model expects of each pending request.
  std::vector<Word> expected_;
  size_t answered_ = 0;
  std::optional<Requests> model_error_;
};

}  // namespace vervet::testing
