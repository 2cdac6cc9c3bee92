// A machine that was declared in C++, as the System that every engine works through.
#pragma once

#include "api/compiled_machine.hpp"
#include "api/intern_table.hpp"
#include "system/trace.hpp"

namespace vervet::api::detail {

/// How many states the cases may refer to.
uint32_t count_states(const PredicateBatch& cases);

class MachineSystem final : public System {
 public:
  /// Only if it `is_shared` may several threads call it. Throws Misuse.
  MachineSystem(const MachineSpec& machine, bool is_shared, std::optional<size_t> max_memory);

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
  /// Takes the steps, and hands on each with its state.
  void send(std::span<const StepId> steps, size_t run, const RunSink& sink) const;

 private:
  void expand(StateBatch states, Range& steps, Successors& out, Expansion::Handler on_exception, void* context) const;
  template <class Visit>
  void for_each_input(PredicateId predicate, const PredicateBatch& cases, const Visit& visit) const;
  bool holds(const Clause& clause, const PredicateInput& it, StepId step) const;
  bool is_enabled(const StepRanges& steps, const void* state) const;
  void explain(const Clause& clause, const PredicateInput& it, StepId step, std::vector<std::string>& notes) const;

  const Type& state_;
  CompiledMachine compiled_;
  std::vector<Variable> variables_;
  Keys variable_names_;
  mutable InternTable table_;
};

}  // namespace vervet::api::detail
