// From a Blueprint to the ModelSignature that the engines read. Each largest part of a formula that has no temporal
// operator becomes one predicate, so it short-circuits as any C++ expression does.
#pragma once

#include <vervet/detail/blueprint.hpp>

#include "api/node.hpp"
#include "system/system.hpp"

namespace vervet::api::detail {

/// Sorted, and apart from each other.
using StepRanges = std::vector<Range>;

/// A Condition with no temporal operator, whose patterns are numbers.
struct Clause {
  const Node* node = nullptr;
  StepRanges steps;
  std::vector<Clause> operands;
};

struct LoweredPredicate {
  std::vector<Clause> instances;
  Location where;
};

struct Lowered {
  ModelSignature signature;
  /// In the order of the signature's.
  std::vector<std::shared_ptr<const ActionSpec>> actions;
  std::vector<LoweredPredicate> predicates;
  /// The formulas that the clauses point into.
  std::vector<Condition> conditions;
};

/// Throws Misuse.
Lowered lower(const Blueprint& machine);

}  // namespace vervet::api::detail
