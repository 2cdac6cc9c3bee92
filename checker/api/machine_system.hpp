// Makes a machine that was declared in C++ a System, which every engine can work on.
#pragma once

#include "api/compiled_machine.hpp"
#include "api/intern_table.hpp"
#include "system/trace.hpp"

namespace vervet::api::detail {

class MachineSystem final : public System {
 public:
  /// Several threads may call it at once only if it `is_shared`. Its table of states is charged to `budget`, unless
  /// that is null. Throws Misuse.
  MachineSystem(const MachineSpec& machine, bool is_shared, Budget* budget);

  /// Lets a walk or a test miss these actions. Throws Misuse for a name that no action has.
  void excuse(const std::vector<std::string>& names);

  const ModelSignature& signature() const override { return compiled_.signature; }
  void expand(StateBatch states, Range& steps, Successors& out) const override;
  void test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const override;
  Fault step_fault(const Word* state, StepId step) const override;
  Fault predicate_fault(PredicateId predicate, uint32_t instance, const PredicateBatch& one) const override;
  std::vector<std::string> explain(PredicateId predicate, uint32_t instance, const PredicateBatch& one) const override;
  Value show_state(const Word* state) const override;
  Value show_result(StepId step, const Word* result) const override;

  const Type& state_type() const { return state_; }
  const ActionSpec& action(size_t index) const { return *compiled_.actions[index]; }
  InternTable& table() const { return table_; }
  UnpackedValues load(const Word* states, size_t count = 1) const { return {state_, table_, states, count}; }
  UnpackedValues load_result(StepId step, const Word* result) const;
  /// Takes the steps, and passes each to `sink` with the state that it leads to.
  void send(std::span<const StepId> steps, size_t run, const RunSink& sink) const;

  // These work on one C++ object, which need not be in the table.
  /// Leaves the successor in `out`, if there is one, or returns what the step threw.
  std::optional<Fault> try_step(const void* state, StepId step, Successors& out) const;
  std::span<const Clause> clauses_of(PredicateId id) const { return compiled_.predicates[number_of(id)].instances; }
  Truth evaluate(const Clause& clause, const PredicateInput& input, StepId step) const;
  Value show_object(const void* state) const;

 private:
  Expansion expansion_into(Successors& out) const;
  template <class Visit>
  void for_each_input(PredicateId predicate, const PredicateBatch& cases, const Visit& visit) const;
  bool holds(const Clause& clause, const PredicateInput& input, StepId step) const;
  bool is_enabled(const StepRanges& steps, const void* state) const;
  void explain(const Clause& clause, const PredicateInput& input, StepId step, std::vector<std::string>& notes) const;

  const Type& state_;
  CompiledMachine compiled_;
  std::vector<Variable> variables_;
  Keys variable_names_;
  mutable InternTable table_;
};

}  // namespace vervet::api::detail
