// Localisation reduction (Kurshan, 1994). The abstract model follows only some variables, takes the others as unknown,
// and lets a condition pass unless it is sure to fail. Every real run is one of its runs, whatever the imposed bounds.
#pragma once

#include <set>

#include "codegen/compiled_model.hpp"

namespace vervet::testgen {

using VariableSet = std::set<const ir::Variable*>;

/// The state variables that an action's code depends on and changes, without the control variable.
struct ActionVariables {
  VariableSet read_by_guard;
  VariableSet read_by_effect;
  VariableSet written;
};

/// The abstraction is compiled once. Which variables it follows is part of its initial state, so it can be searched
/// many times at little cost.
class LocalizedSystem final : public System {
 public:
  /// The model must have a control variable, which is always followed.
  LocalizedSystem(std::unique_ptr<ir::Model> model, const std::atomic<bool>& stop);

  /// These are in the order of the signature's actions.
  const std::vector<ActionVariables>& variables_of_actions() const { return variables_; }
  const ir::Model& model() const { return system_->model(); }
  /// Sets what later searches follow. They leave out the actions that are known to be dead.
  void follow(const VariableSet& followed, const std::vector<bool>& is_dead);

  const ModelSignature& signature() const override { return system_->signature(); }
  void expand(StateBatch states, Range& steps, Successors& out) const override;
  std::vector<uint32_t> goals_marked(const Word* state, StepId step) const override;

  // It has no properties, and nobody reads its traces.
  void test(PredicateId, Range, const PredicateBatch&, Truth*) const override {}
  Fault step_fault(const Word*, StepId) const override { return {}; }
  Fault predicate_fault(PredicateId, uint32_t, const PredicateBatch&) const override { return {}; }
  std::vector<std::string> explain(PredicateId, uint32_t, const PredicateBatch&) const override { return {}; }
  Value show_state(const Word*) const override { return {}; }
  Value show_result(StepId, const Word*) const override { return {}; }

 private:
  std::vector<ActionVariables> variables_;
  /// Each variable, and the flag that says that it is not followed.
  std::vector<std::pair<const ir::Variable*, const ir::Variable*>> ignored_flags_;
  std::unique_ptr<codegen::CompiledModel> system_;
  std::vector<Word> before_start_;
  std::vector<Range> dead_steps_;
};

}  // namespace vervet::testgen
