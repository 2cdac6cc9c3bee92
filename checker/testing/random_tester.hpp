// The loop of every monkey: it divides the steps into runs.
//
// Ordinary runs have one of a few lengths, and end early once they are stuck. Some faults only build up over many
// steps, even where the model stands still, so whenever no run has been as long as a quarter of the test so far, the
// next is a long run: twice as long as the test so far. The schedule does not depend on the number of steps asked for,
// so a longer test begins with the steps of a shorter one.
#pragma once

#include <array>

#include "support/budget.hpp"
#include "testing/swarm.hpp"
#include "testing/test_result.hpp"

namespace vervet::testing {

class RandomTester {
 public:
  RandomTester(const RandomTester&) = delete;
  RandomTester& operator=(const RandomTester&) = delete;
  virtual ~RandomTester() = default;

  /// Returns false if it gave up because no run has a step. Throws Stopped as the budget says.
  bool take(uint64_t steps);

 protected:
  enum class Effect : uint8_t { ChangedState, ChangedNothing, EndedRun, EndedTest };

  /// A run is stuck after `longest_stall` steps in a row that change nothing.
  RandomTester(std::vector<bool> usable_actions, const Random& stream, uint64_t longest_stall, const Budget& budget);

  virtual Effect start_run() = 0;
  /// No step was taken if the run or the test has ended.
  virtual Effect take_step() = 0;
  virtual size_t last_action() const = 0;
  /// A run is not ended on its way to a goal.
  virtual bool is_on_a_route() const { return false; }

  Random& random() { return random_; }
  Swarm& swarm() { return swarm_; }
  bool is_in_long_run() const { return is_in_long_run_; }
  /// The number of steps since the state last changed.
  uint64_t stall() const { return stall_; }

 private:
  /// Short runs try the starts often, and longer ones get deep. Each length gets about an equal share of the steps.
  static constexpr std::array<uint64_t, 3> ordinary_lengths{32, 512, 4096};

  void take_ordinary_run();
  void take_long_run();
  bool begin();
  bool advance();
  bool is_over() const { return has_ended_ || taken_ >= wanted_; }

  const Budget& budget_;
  Random random_;
  Swarm swarm_;
  uint64_t longest_stall_;
  /// A run is kept in memory, which bounds its length.
  uint64_t length_limit_;

  uint64_t wanted_ = 0;
  uint64_t taken_ = 0;
  bool has_ended_ = false;
  uint64_t idle_runs_ = 0;
  uint64_t longest_run_ = 0;
  std::array<uint64_t, ordinary_lengths.size()> spent_{};
  size_t length_class_ = 0;

  // The present run.
  uint64_t length_ = 0;
  uint64_t stall_ = 0;
  bool is_in_long_run_ = false;
};

/// A monkey that never took some action has not tested it, so a result that would hold becomes incomplete.
void require_actions_to_have_run(TestResult& result, std::span<const std::string> missing);

}  // namespace vervet::testing
