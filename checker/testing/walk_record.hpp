// Names each run of a covering test after the goals that it was the first to meet, and traces the requirements.
#pragma once

#include "testgen/planner.hpp"
#include "testgen/requirement_log.hpp"
#include "testing/test_result.hpp"

namespace vervet::testing {

class WalkRecord {
 public:
  /// `rewrite` puts concrete values into the names of goals.
  WalkRecord(const System& system, const testgen::Planner& planner, std::vector<testgen::Walk> plan,
             std::function<void(Value&)> rewrite);

  /// A start, or a step of the present run, has passed.
  void take(StepId step);
  /// The present run has turned out to be this one.
  void revise(testgen::Walk run) { run_ = std::move(run); }
  /// Gives the result its walks and requirements. Planned walks that a failure or a limit kept from running are listed.
  /// A failure belongs to the last run only if it `was_running`.
  void finish(TestResult& result, bool was_running);

 private:
  bool keeps_to_the_plan() const;
  void end_run(TestedWalk::Ending ending);
  void list(const testgen::Walk& walk, TestedWalk::Ending ending);

  const ModelSignature& signature_;
  const testgen::Planner& planner_;
  std::vector<testgen::Walk> plan_;
  std::function<void(Value&)> rewrite_;
  testgen::Coverage named_;
  testgen::RequirementLog requirements_;
  std::vector<TestedWalk> walks_;
  testgen::Walk run_;
  /// How many runs have ended.
  size_t runs_ = 0;
};

}  // namespace vervet::testing
