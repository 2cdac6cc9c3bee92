// Keeps the model and the subject in step. The model runs ahead where the subject can take several moves at once, and
// what it expects of each waits in a queue for the reply. So the moves never depend on how fast the replies come.
#pragma once

#include "support/budget.hpp"
#include "testing/tracker.hpp"

namespace vervet::testing {

/// A move that the subject made as it should.
struct Passed {
  Move move;
  Outcome outcome;
  const Word* state;
};

/// Its functions throw Misbehaved, and must then be followed by `abandon`.
class Session {
 public:
  /// Unless it `compares`, only what the subject throws by itself is a failure.
  Session(const System& system, SystemUnderTest& subject, bool compares, const std::atomic<bool>* stop);

  /// Returns the step that the subject took, which differs only in `observed` arguments. Returns nothing if that is an
  /// error in the model; `model_error` then has the first such run, and the next move must be a Start.
  std::optional<StepId> play(Move move);
  /// Waits for every reply.
  void settle() { settle(waiting_.size()); }
  /// Gives up the run, and returns the moves that had been sent after the last of `run()`.
  Moves abandon(bool afresh);

  /// After all the moves played.
  Tracker& model() { return model_; }
  /// From the last Start, up to the last move that the subject was heard, or waited for, on.
  const Moves& run() const { return run_; }
  /// The runs before that one, as far back as `moves_to_remember` allows.
  const Moves& past() const { return past_; }
  const std::optional<Moves>& model_error() const { return model_error_; }

  std::function<void(const Passed&)> on_passed;
  bool lockstep = false;
  size_t moves_to_remember = 0;
  /// Whether `run()` goes on past a Start, until it is abandoned.
  bool joins_runs = false;

 private:
  struct Waiting {
    Move move;
    Outcome outcome;
  };

  std::optional<StepId> play_observed(Move move);
  void settle(size_t count);
  Reply perform(Move move);
  void judge(const Waiting& played, bool refused, const Word* state, const Word* result);
  [[noreturn]] void reject_refusal(Move move, const Word* state);
  void note_model_error(Moves run);

  const ModelSignature& signature_;
  SystemUnderTest& subject_;
  bool compares_;
  Tracker model_;
  Moves run_;
  Moves past_;
  std::vector<Waiting> waiting_;
  /// For each of those, a state and a result.
  std::vector<Word> expected_;
  size_t heard_ = 0;
  std::optional<Moves> model_error_;
};

}  // namespace vervet::testing
