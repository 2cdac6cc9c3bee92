// Keeps the model and the system under test in step. The model runs ahead where several requests can be sent at once,
// and what it expects of each waits in a queue for the reply. So the requests never depend on how fast replies come.
#pragma once

#include "support/budget.hpp"
#include "testing/possible_states.hpp"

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

  /// Returns the step that was taken, which differs only in the program's choices. That is `no_step` if the reply shows
  /// that the program chose otherwise at an earlier step, which `run()` then has. Returns nothing if the request must
  /// not be sent, or if the run `is_lost`. After an error in the model, `model_error` has the first such run.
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

  /// Whether the program may have gone where the model cannot follow, so that the next request must be a Start.
  bool is_lost() const { return is_lost_; }
  /// Whether a run was given up because the program may have been in too many states.
  bool overflowed() const { return overflowed_; }
  /// Whether the replies so far leave more than one state in which the program may be.
  bool is_uncertain() const { return possible_.size() > 1; }

  std::function<void(const Passed&)> on_passed;
  /// This is called when earlier steps of `run()` have been replaced, before its last request has passed.
  std::function<void()> on_revised;
  /// Whether to send a request that is forbidden in some of the states in which the program may be.
  bool risks_forbidden = false;
  bool lockstep = false;
  size_t requests_to_remember = 0;
  /// Whether `run()` goes on past a Start, until it is abandoned.
  bool joins_runs = false;

 private:
  struct Pending {
    Request request;
    Outcome outcome;
  };

  using Ways = std::vector<PossibleStates::Way>;

  std::optional<StepId> play_open(Request request);
  /// Leaves the ways that have the `observed` arguments of the reply, and are enabled or not as it says.
  Ways ways_chosen(const Ways& ways, Request request, const Reply& reply);
  /// Makes `run()` and the model follow the first of the ways, up to its source. Returns whether they did not before.
  bool follow(Ways ways);
  [[noreturn]] void reject(const Ways& all, const Ways& chosen, const Reply& reply);
  void settle(size_t count);
  Reply perform(Request request);
  void judge(const Pending& played, const Reply& reply, const Word* state, const Word* result);
  [[noreturn]] void reject_refusal(Request request, const Word* state);
  void note_model_error(Requests run);

  const System& system_;
  const ModelSignature& signature_;
  SystemUnderTest& sut_;
  Connection& connection_;
  bool compares_;
  Oracle model_;
  PossibleStates possible_;
  bool is_lost_ = false;
  bool overflowed_ = false;
  Requests run_;
  Requests past_;
  std::vector<Pending> pending_;
  /// The state and the result that the model expects of each pending request.
  std::vector<Word> expected_;
  /// The state before the last request.
  std::vector<Word> before_;
  size_t answered_ = 0;
  std::optional<Requests> model_error_;
};

}  // namespace vervet::testing
