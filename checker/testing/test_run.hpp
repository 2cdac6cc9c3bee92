// What every strategy shares: it counts what the test went through, and turns the way the test ended into a result.
#pragma once

#include "testing/lazy_state_graph.hpp"
#include "testing/session.hpp"
#include "testing/test_result.hpp"
#include "testing/unexplained_replies.hpp"

namespace vervet::testing {

/// How often the system under test is asked, at least, before a choice that it does not make is given up.
inline constexpr int tries_for_a_choice = 200;

struct TestRules {
  bool compares = true;
  /// Whether a shrunk run may hold actions that the model does not enable.
  bool allows_disabled = false;
  /// Whether the timeout is how the test is meant to end.
  bool runs_until_timeout = false;
};

class TestRun {
 public:
  TestRun(const System& system, SystemUnderTest& sut, TestRules rules, Budget& budget);

  Session& session() { return session_; }
  /// Says that the strategy sends forbidden actions from now on.
  void allow_disabled() { rules_.allows_disabled = session_.risks_forbidden = true; }
  /// Runs `strategy`, which plays on the session and may note in the result that it is incomplete or vacuous.
  TestResult run(const std::function<void(TestResult&)>& strategy);
  std::vector<std::string> unexcused_actions_not_run() const;

  /// This is told of each start and enabled step that passed.
  std::function<void(StepId)> on_step;
  /// This is told of each forbidden step that passed.
  std::function<void(StepId)> on_forbidden_step;

 private:
  void play_to_the_end(const std::function<void(TestResult&)>& strategy);
  void count(const Passed& passed);
  bool count_visit(Request request, const Word* state);
  void shrink_failure(const Mismatch& mismatch);
  void judge_a_pass();
  std::optional<std::string> why_nothing_was_compared();
  bool limits_the_choice(Oracle& model, StepId step) const;
  bool tells_apart(const Word* state);

  const System& system_;
  const ModelSignature& signature_;
  SystemUnderTest& sut_;
  TestRules rules_;
  Budget& budget_;
  Session session_;
  TestResult result_;
  UnexplainedReplies unexplained_;
  StateNumbering visited_;
  NodeId here_ = root_node;
  TransitionSet transitions_;
  /// For each action, whether it was taken, and the first result that was compared.
  std::vector<bool> ran_;
  std::vector<std::vector<Word>> first_results_;
  bool results_vary_ = false;
  /// Whether the system under test has said of some step that it refused it, and of some step that it did not.
  bool said_refused_ = false;
  bool said_accepted_ = false;
};

/// The failure for a run of the model whose last step is an error.
FailingRun model_failure(const System& system, std::span<const StepId> steps);

}  // namespace vervet::testing
