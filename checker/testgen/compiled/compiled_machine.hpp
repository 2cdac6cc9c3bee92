// A model file as walks and tests use it: without properties or history, and with the planning that needs its IR.
#pragma once

#include "codegen/compiled_model.hpp"
#include "ir/load_options.hpp"
#include "testgen/planner.hpp"
#include "verify/mutation/mutations.hpp"

namespace vervet::testgen {

class CompiledMachine {
 public:
  /// It suits the cover. Throws InputError, and Stopped at the timeout or the interrupt of `limits`.
  CompiledMachine(ir::LoadOptions options, const Limits& limits, Cover cover);

  /// The model to search. Its numbers may have imposed bounds, and some of its states may be merged.
  /// A forbidden step that meets a goal may be a step of it that changes nothing.
  const codegen::CompiledModel& finite() const { return *finite_; }
  /// The model to replay walks on. It has the same steps, and the true values.
  const codegen::CompiledModel& exact() const { return exact_ ? *exact_ : *finite_; }

  /// Only for a machine that runs scenarios, and so has no assumptions. Unlike the machine, they can read history.
  const Scenarios& scenarios() const { return *scenarios_; }

  /// The planner may have seen only the states nearest to the start, or have wider bounds than `finite`. It must
  /// outlive neither this machine nor the budget.
  std::shared_ptr<Planner> plan(const Options& cover, Budget& budget) const;

 private:
  ir::LoadOptions options_;
  std::vector<Mutation> mutations_;
  std::unique_ptr<codegen::CompiledModel> finite_;
  std::unique_ptr<codegen::CompiledModel> exact_;
  std::unique_ptr<codegen::CompiledModel> whole_;
  std::shared_ptr<const Scenarios> scenarios_;
};

}  // namespace vervet::testgen
