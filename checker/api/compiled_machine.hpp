// From a MachineSpec to the ModelSignature that the engines read. Each largest part of a formula that has no temporal
// operator becomes one predicate, so it short-circuits as any C++ expression does.
#pragma once

#include <vervet/detail/machine_spec.hpp>

#include "api/condition_node.hpp"
#include "system/system.hpp"

namespace vervet::api::detail {

/// Sorted, and apart from each other.
using StepRanges = std::vector<Range>;

/// A Condition with no temporal operator, whose patterns are numbers.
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
  /// In the order of the signature's.
  std::vector<std::shared_ptr<const ActionSpec>> actions;
  std::vector<CompiledPredicate> predicates;
  /// The formulas that the clauses point into.
  std::vector<Condition> conditions;
};

/// Throws Misuse.
CompiledMachine compile(const MachineSpec& machine);

}  // namespace vervet::api::detail
