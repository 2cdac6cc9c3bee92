// A system that passes every call on to another, so that a subclass need only say how it differs.
#pragma once

#include "system/system.hpp"

namespace vervet {

class ForwardingSystem : public TransitionSystem {
 public:
  /// The original must outlive this.
  explicit ForwardingSystem(const TransitionSystem& original) : original_(original) {}

  const ModelSignature& signature() const override { return original_.signature(); }
  void expand(StateBatch states, Range& steps, Successors& out) const override { original_.expand(states, steps, out); }
  void test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const override {
    original_.test(predicate, instances, cases, out);
  }
  std::shared_ptr<const Scenarios> scenarios(const std::atomic<bool>* stop) const override {
    return original_.scenarios(stop);
  }
  std::shared_ptr<GuardSolver> guard_solver(size_t action, const std::atomic<bool>* stop) const override {
    return original_.guard_solver(action, stop);
  }
  Fault step_fault(const Word* state, StepId step) const override { return original_.step_fault(state, step); }
  std::vector<uint32_t> goals_marked(const Word* state, StepId step) const override {
    return original_.goals_marked(state, step);
  }
  std::optional<std::vector<Value>> members(const Word* state, StepId step) const override {
    return original_.members(state, step);
  }
  NamedValues choices(const Word* state, StepId step) const override { return original_.choices(state, step); }
  Truth match_fairness(size_t rule, const Word* state, StepId step, std::vector<Word>& values,
                       const std::atomic<bool>* stop) const override {
    return original_.match_fairness(rule, state, step, values, stop);
  }

 private:
  const TransitionSystem& original_;
};

}  // namespace vervet
