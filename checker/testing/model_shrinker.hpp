// Shrinks a run in which the system under test parted from its model, by playing each candidate to it.
#pragma once

#include "testing/replayer.hpp"
#include "testing/run_shrinker.hpp"

namespace vervet::testing {

inline constexpr double most_seconds_a_stage = 60;
/// How often a run is tried while the choices of the system under test keep leading it elsewhere.
inline constexpr int tries_to_shrink = 8;

class ModelShrinker final : public RunShrinker {
 public:
  ModelShrinker(const System& system, Replayer& replayer, FailingRun& best, Budget& budget);

  /// Returns whether any value of an `as` type changed.
  bool shrink_values(Connection& connection);

 private:
  bool mend(Oracle& model, Request& request) override;
  bool fails_alike(const Requests& run) override;
  void run_stage(const std::function<void()>& stage) override;

  Replayer& replayer_;
};

}  // namespace vervet::testing
