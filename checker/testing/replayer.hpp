// Plays a run again, to see whether it fails.
#pragma once

#include "testing/test_run.hpp"

namespace vervet::testing {

/// Most candidates of the shrinker pass, so only a verdict is worth a long wait for a reply or for an extra line.
enum class Patience : uint8_t { ForCandidate, ForVerdict };

/// How many seconds to wait for an extra line of output when no verdict depends on it.
inline constexpr double short_silence = 0.05;

/// The failure of a session that has just thrown. After an extra line, each reply is held against the wrong request, so
/// a difference stands only if nothing more arrives for `silence` seconds.
FailingRun failure_of(const Session& session, Connection& connection, const Mismatch& mismatch, double silence);

/// Whether the program accepted a forbidden request. No watch after that request can show this.
inline bool is_an_acceptance(const Mismatch& mismatch) { return mismatch.expected.contains("refused"); }

/// Its functions throw Stopped soon after the timeout or an interrupt.
class Replayer {
 public:
  Replayer(const System& system, SystemUnderTest& sut, TestRules rules, const Budget& budget);

  /// If it `ends_in_lockstep`, the last requests each wait for their reply, so that a crash or a hang is put down to
  /// the right one. The run is tried up to `tries` times while choices of the system under test lead it elsewhere.
  /// The failure may have an Observe that the run lacks.
  std::optional<FailingRun> attempt(const Requests& run, bool ends_in_lockstep, int tries);
  /// Whether the request may be sent from where the model is. It may change the `observed` arguments to make it so.
  bool mend(Oracle& model, Request& request) const;
  void set_patience(Mismatch::Cause sought, Patience patience);

  Session& session() { return session_; }
  /// Whether the last attempt was led off its run.
  bool strayed() const { return strayed_; }

  /// How many times as long as usual an attempt watches at an Observe.
  double watch_factor = 1;
  /// Whether each attempt gets a new process.
  bool restarts_each_time = false;

 private:
  std::optional<FailingRun> play_until_kept(const Requests& run, bool ends_in_lockstep, int tries);
  /// A difference that comes by itself shows in whichever reply is next, so only a run that watches for it is sure to
  /// fail. This returns such a run, or else the failure as it was seen.
  FailingRun with_watch(FailingRun seen, int tries);
  void play(const Requests& run, size_t lockstep_from);

  /// A session repeats a getter until it shows a spontaneous step, and would do so again. This puts the requests that
  /// were asked for in place of the run that failed, if they come to the same.
  void drop_repeats(Requests& failed, std::span<const Request> asked) const;

  const System& system_;
  Connection& connection_;
  TestRules rules_;
  const Budget& budget_;
  Session session_;
  /// For how many seconds nothing may arrive after a run, for the run to pass.
  double silence_ = 0;
  bool strayed_ = false;
  /// How many requests of the last run were begun.
  size_t played_ = 0;
  /// The last run that was found to fail without a watch.
  Requests fails_at_once_;
};

}  // namespace vervet::testing
