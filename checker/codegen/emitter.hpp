// Turns IR trees into code. A value of up to 64 bits can be had in a register, and any value at a place in memory.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

#include "codegen/values.hpp"

namespace vervet::codegen {

/// An IR function as compiled: status (Runtime*, state, [step], arguments, [result]), where 0 is success.
struct Callee {
  llvm::Function* function = nullptr;
  bool takes_step = false;
  bool can_fail = true;
  /// Estimates, with what it calls: the operations that it may run, and the stack that it needs.
  uint64_t work = 0;
  uint64_t stack_bytes = 0;
  /// Its instructions, once what is inlined into it has been.
  uint64_t size = 0;
};

/// One LLVM module in the making.
class Unit {
 public:
  Unit(const ir::Model& source, const ModelSignature& numbering, llvm::Module& target, Tier level)
      : model(source), signature(numbering), module(target), tier(level) {}

  /// Compiles the function, and those that it calls, unless that is done.
  const Callee& callee(const ir::Function& function);
  llvm::Function* declare(llvm::ArrayRef<llvm::Type*> parameters);
  Place constant(const std::vector<Word>& packed);

  const ir::Model& model;
  const ModelSignature& signature;
  llvm::Module& module;
  const Tier tier;

 private:
  void compile(const ir::Function& function);

  std::map<const ir::Function*, Callee> callees_;
  std::map<llvm::Constant*, llvm::GlobalVariable*> constants_;
};

class Emitter {
 public:
  /// What a step property or an `after` block can see of the step.
  struct Step {
    llvm::Value* before = nullptr;
    llvm::Value* number = nullptr;
    llvm::Value* result = nullptr;
  };

  Emitter(Unit& unit, llvm::Function* function) : code(function, unit.tier), unit_(unit) {}

  Code code;
  llvm::Value* state = nullptr;
  Step step;

  // expressions.cpp
  Scalar value(const ir::Node& node);
  Place place(const ir::Node& node);
  void store(const ir::Node& node, Place to);

  // conditions.cpp
  llvm::Value* condition(const ir::Node& node);
  /// Goes on if the condition is `expected`, and otherwise jumps.
  void require(const ir::Node& node, bool expected, llvm::BasicBlock* otherwise);
  /// The conjunction of some conditions, with no branch, and whether any of them would really have failed, if it may.
  std::pair<llvm::Value*, llvm::Value*> speculate(std::span<const ir::Node* const> conjuncts);

  // statements.cpp
  void run(const ir::Node& statement);
  /// Runs a function's body in line, and leaves its result at `result`.
  void run_body(const ir::Function& function, Place result);
  void bind(const ir::Variable& variable, Scalar value);
  /// The value there must not change while the variable lives, unless this is a reference.
  void bind(const ir::Variable& variable, Place value);
  void bind_rank(const ir::Variable& variable, llvm::Value* rank);
  /// Binds the parameters to the argument list of this number.
  void bind_arguments(const std::vector<const ir::Variable*>& parameters, llvm::Value* list);

  // functions.cpp
  Place call(const ir::Function& function, const ir::Node* site);
  /// Refuses a function whose locals are past the limit.
  uint64_t checked_stack_bytes(const Span& where) const;

  uint64_t work = 0;
  uint64_t inlined_size = 0;
  /// The sums in recursive calls that await the size of this function's frame.
  std::vector<llvm::Instruction*> frame_charges;

 private:
  struct Local {
    Scalar value;
    Place place;
  };
  struct Reduction {
    const ir::Node* node = nullptr;
    Place total;
    llvm::Value* seen_any = nullptr;
    llvm::BasicBlock* done = nullptr;
  };

  /// A copy that later code cannot change.
  Place snapshot(const ir::Node& node);
  /// The place of an operand, copied if a later one may assign to it.
  Place operand(const ir::Node& node, size_t index);
  Scalar position(const ir::Node& node, Place whole);
  Place construct(const ir::Node& node);
  Place combine_sets(const ir::Node& node);
  Place concatenate(const ir::Node& node);
  Place converted(const ir::Node& node);
  Scalar choose(const ir::Node& node);
  Place argument(const ir::Node& node);
  Range steps_of(int64_t action) const;

  llvm::Value* compare(const ir::Node& node);
  llvm::Value* contains(const ir::Node& node);
  llvm::Value* eager_junction(ir::Op op, std::span<const ir::Node* const> operands);
  llvm::Value* eager_search(ir::Op op, const ir::Node& statement);
  /// Joins `count` truths with And or Or. Each is speculated on as far as those before it leave the answer open.
  llvm::Value* short_circuit(ir::Op op, uint64_t count, llvm::function_ref<llvm::Value*(uint64_t)> truth_of);
  llvm::Value* without_branches(const ir::Node& node);

  Place reduce(const ir::Node& node);
  void yield(const ir::Node& value);
  llvm::Value* trial(const ir::Node& node);
  void let(const ir::Node& node);
  void assign(const ir::Node& node);
  void branch(const ir::Node& node);
  void loop(const ir::Node& node);
  void for_type(const ir::Node& node);
  void for_range(const ir::Node& node);
  void loop_while(const ir::Node& node);
  void round(const ir::Node& body, uint64_t most_rounds);

  Unit& unit_;
  llvm::DenseMap<const ir::Variable*, Local> locals_;
  Reduction reduction_;
  llvm::BasicBlock* after_loop_ = nullptr;
  llvm::BasicBlock* after_body_ = nullptr;
  Place result_;
  uint64_t callee_stack_bytes_ = 0;
};

/// How many nodes there are in a tree that can be run with no branch, its loops written out, or SIZE_MAX.
size_t straight_line_size(const ir::Node& node);

/// Past this much work between two looks at the stop flag, a timeout or an interrupt would be felt late.
inline constexpr uint64_t work_between_polls = 20'000;

}  // namespace vervet::codegen
