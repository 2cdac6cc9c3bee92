// Estimates how far a goal is, as the planner FF does (Hoffmann and Nebel, 2001). In the relaxed model, a condition
// stays true once a step has made it so. A plan for that takes linear time, and its length is the estimate.
#pragma once

#include <memory>

#include "system/projection.hpp"
#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

/// A model as conditions, and operators that make them true. The first conditions are the declared goals.
struct RelaxedModel {
  struct Condition {
    /// The word of the image that says whether it is true. Without one, only an operator makes it true.
    uint32_t truth = none;
    /// For a comparison with a counter, the word that has the difference of its two sides.
    uint32_t difference = none;
    /// The operators that need it.
    std::vector<uint32_t> users;
  };
  struct Operator {
    /// It is one of these steps. Without any, it stands for one alternative of an `or`, and costs nothing.
    Range steps;
    std::vector<uint32_t> needs;
    std::vector<uint32_t> achieves;
  };

  std::vector<Condition> conditions;
  std::vector<Operator> operators;
  /// Evaluates the conditions. It is null if none depends on the state.
  std::shared_ptr<const Projection> tests;
};

class RelaxedPlanner {
 public:
  explicit RelaxedPlanner(const RelaxedModel& model);

  struct Estimate {
    GoalId goal = none;
    uint64_t steps = 0;
  };
  /// Plans for the nearest of the wanted goals. Its `goal` is `none` if no run from the state meets any of them.
  /// Other values of `tie_break` choose other operators among those that are equally good.
  Estimate estimate(const Word* state, const OpenGoals& wanted, uint32_t tie_break);
  /// Whether the last plan could begin with the step.
  bool is_helpful(StepId step) const;
  /// The conditions and operators looked at so far.
  uint64_t work() const { return work_; }

 private:
  uint64_t gap(uint32_t condition) const;
  GoalId find_costs(const OpenGoals& wanted, uint32_t tie_break);
  uint64_t extract_plan(GoalId goal);

  const RelaxedModel& model_;
  std::vector<Word> image_;
  /// For each condition, the additive cost of making it true (Bonet and Geffner, 2001), and by which operator.
  std::vector<uint64_t> cost_;
  std::vector<uint32_t> achiever_;
  /// For each operator, how many of its conditions have no cost yet, and the sum of the others' costs.
  std::vector<uint32_t> waiting_;
  std::vector<uint64_t> sum_;
  std::vector<Range> helpful_;
  uint64_t work_ = 0;
};

}  // namespace vervet::testgen
