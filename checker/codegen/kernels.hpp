// The entry points of generated code. runtime.hpp has their signatures.
#pragma once

#include "codegen/emitter.hpp"

namespace vervet::codegen {

struct Kernel {
  llvm::Function* function = nullptr;
  bool can_fail = true;
  Cost cost;
};

Kernel action_kernel(Unit& unit, const ir::Action& action);
/// A function with no result is run for its notes.
Kernel predicate_kernel(Unit& unit, const ir::Predicate& predicate);
Kernel value_kernel(Unit& unit, std::span<const ir::Function* const> functions);

/// Appends the operands of a condition's `and`s, without those that are always true.
void add_conjuncts(const ir::Node* condition, std::vector<const ir::Node*>& conjuncts);

}  // namespace vervet::codegen
