// Turns a MachineSpec into the ModelSignature that the engines read. Each largest part of a formula that has no
// temporal operator becomes one predicate, so it short-circuits as any C++ expression does.
#pragma once

#include <vervet/detail/machine_spec.hpp>

#include "api/condition_node.hpp"
#include "system/system.hpp"

namespace vervet::api::detail {

/// The ranges are sorted, and no two touch.
using StepRanges = std::vector<Range>;

/// A Condition with no temporal operator, with its patterns resolved to step numbers.
struct Clause {
  const ConditionNode* node = nullptr;
  StepRanges steps;
  std::vector<Clause> operands;
};

struct CompiledPredicate {
  std::vector<Clause> instances;
  Location where;
};

struct CompiledMachine {
  ModelSignature signature;
  /// These are in the order of the signature's actions.
  std::vector<std::shared_ptr<const ActionSpec>> actions;
  std::vector<CompiledPredicate> predicates;
  /// The formulas that the clauses point into.
  std::vector<Condition> conditions;
};

/// Throws Misuse.
CompiledMachine compile(const MachineSpec& machine);

}  // namespace vervet::api::detail
