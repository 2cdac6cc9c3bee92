// Keeps the model and the subject in step. The model runs ahead where the subject can take several requests at once,
// and what it expects of each waits in a queue for the reply. So the requests never depend on how fast the replies
// come.
#pragma once

#include "support/budget.hpp"
#include "testing/tracker.hpp"

namespace vervet::testing {

/// A request that the subject made as it should.
struct Passed {
  Request request;
  Outcome outcome;
  const Word* state;
};

/// Its functions throw TestFailure, and must then be followed by `abandon`.
class Session {
 public:
  /// Unless it `compares`, only what the subject throws by itself is a failure.
  Session(const System& system, SystemUnderTest& subject, bool compares, const std::atomic<bool>* stop);

  /// Returns the step that the subject took, which differs only in `observed` arguments. Returns nothing if that is an
  /// error in the model; `model_error` then has the first such run, and the next request must be a Start.
  std::optional<StepId> play(Request request);
  /// Waits for every reply.
  void settle() { settle(waiting_.size()); }
  /// Gives up the run, and returns the requests that had been sent after the last of `run()`.
  Requests abandon(bool afresh);

  /// After all the requests played.
  Tracker& model() { return model_; }
  /// From the last Start, up to the last request that the subject was heard, or waited for, on.
  const Requests& run() const { return run_; }
  /// The runs before that one, as far back as `moves_to_remember` allows.
  const Requests& past() const { return past_; }
  const std::optional<Requests>& model_error() const { return model_error_; }

  std::function<void(const Passed&)> on_passed;
  bool lockstep = false;
  size_t moves_to_remember = 0;
  /// Whether `run()` goes on past a Start, until it is abandoned.
  bool joins_runs = false;

 private:
  struct Waiting {
    Request request;
    Outcome outcome;
  };

  std::optional<StepId> play_observed(Request request);
  void settle(size_t count);
  Reply perform(Request request);
  void judge(const Waiting& played, bool refused, const Word* state, const Word* result);
  [[noreturn]] void reject_refusal(Request request, const Word* state);
  void note_model_error(Requests run);

  const ModelSignature& signature_;
  SystemUnderTest& subject_;
  bool compares_;
  Tracker model_;
  Requests run_;
  Requests past_;
  std::vector<Waiting> waiting_;
  /// For each of those, a state and a result.
  std::vector<Word> expected_;
  size_t heard_ = 0;
  std::optional<Requests> model_error_;
};

}  // namespace vervet::testing
