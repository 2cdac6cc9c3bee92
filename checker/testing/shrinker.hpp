// Looks for simpler runs that fail in the same way, and puts the simplest in place of a failure's own. It cuts steps
// out, long stretches first, as in delta debugging (Zeller and Hildebrandt, 2002), and then simplifies arguments.
// A subclass says what a step is, and how a run is tried.
#pragma once

#include "support/budget.hpp"
#include "testing/test_result.hpp"

namespace vervet::testing {

class Shrinker {
 public:
  Shrinker(const Shrinker&) = delete;
  Shrinker& operator=(const Shrinker&) = delete;
  virtual ~Shrinker() = default;

 protected:
  /// How much one call of `within_limits` may spend.
  struct Effort {
    uint64_t steps;
    double seconds;
  };

  Shrinker(FailingRun& best, const Budget& budget, Effort most) : best_(best), budget_(budget), most_(most) {}

  /// Makes the candidate the best run, and returns true, if it fails in the same way. It may first mend the candidate.
  virtual bool try_run(const Requests& candidate) = 0;
  /// The index of the action that a Step takes.
  virtual size_t action_of(Request request) const = 0;
  virtual bool simplify_arguments(size_t position) = 0;
  // These two passes need a model that tells which state each step leads to.
  virtual bool remove_loops() { return false; }
  virtual bool take_shortcut() { return false; }

  /// Ends `work` at the limits of effort, time and memory, and says so in the failure's notes.
  void within_limits(const std::function<void()>& work);
  /// Counts steps that are about to be played, and leaves `within_limits` if they are too many.
  void spend(uint64_t steps);
  uint64_t spent() const { return spent_; }
  /// Repeats all passes until none finds a simpler run.
  void minimise();
  bool try_without(size_t begin, size_t end);
  /// Each try at a long run is costly, so a pass over one makes about this many that come to nothing.
  size_t affordable_misses() const;
  FailingRun& best() const { return best_; }

 private:
  bool remove_actions();
  void make_steps_alike();
  bool remove_stretches();
  bool remove_pairs();
  bool simplify_all_arguments();

  FailingRun& best_;
  const Budget& budget_;
  Effort most_;
  uint64_t spent_ = 0;
  double deadline_ = 0;
};

}  // namespace vervet::testing
