// Plays a run again, to see whether it fails.
#pragma once

#include "testing/examination.hpp"

namespace vervet::testing {

/// How many seconds a line too many is waited for, where no verdict hangs on it.
inline constexpr double short_silence = 0.05;

/// Of a session that has just thrown. After a line too many each reply is held against the wrong request, so a
/// difference stands only if the subject then keeps silent for so many seconds.
FailingRun failure_of(const Session& session, SystemUnderTest& subject, const Mismatch& mismatch, double silence);

class Replayer {
 public:
  Replayer(const System& system, SystemUnderTest& subject, Rules rules, Budget& budget);

  /// Requests from `lockstep_from` on wait for their replies. Where the subject's own choices lead it off the run, it
  /// is tried up to `tries` times. Throws Stopped at an interrupt.
  std::optional<FailingRun> attempt(const Requests& run, size_t lockstep_from, int tries);
  /// Whether the request may be sent from where the model is. It may change the `observed` arguments to make it so.
  bool repair(Tracker& model, Request& request) const;

  /// Most candidates pass, so only a verdict is worth a long wait for a reply, or for a line too many.
  void set_patience(Mismatch::Cause sought, bool is_verdict);

  const System& system() const { return system_; }
  SystemUnderTest& subject() { return subject_; }
  Budget& budget() { return budget_; }
  Session& session() { return session_; }
  /// Whether the last attempt was led off its run.
  bool strayed() const { return strayed_; }
  uint64_t moves_played() const { return moves_played_; }

  /// Whether each attempt gets a subject with no past.
  bool afresh = false;

 private:
  const System& system_;
  SystemUnderTest& subject_;
  Rules rules_;
  Budget& budget_;
  Session session_;
  /// How many seconds the subject must keep silent after a run, for that to pass.
  double silence_ = 0;
  bool strayed_ = false;
  uint64_t moves_played_ = 0;
};

}  // namespace vervet::testing
