// Evaluates a condition in eight states at once. It is first written for one state, without branches, and each
// instruction that depends on the state is then rewritten for a vector. Its loads come from columns, which hold the
// same word of every state in the batch side by side.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "codegen/emitter.hpp"

namespace vervet::codegen {

class VectorCondition {
 public:
  /// Writes what is the same for the whole batch. Returns nothing, and writes nothing, where vectors would not pay.
  static std::optional<VectorCondition> prepare(Emitter& emit, std::span<const ir::Node* const> conjuncts,
                                                llvm::Value* states, llvm::Value* count, uint64_t words);

  bool can_fail() const { return scalar_answers_.failed != nullptr; }

  // Exactly one of these must follow.
  /// Visits each state in which the conjunction is true or an error. `visit` is given the state's index, and whether
  /// it is an error; the latter is null if it never is.
  void for_each_passing(llvm::function_ref<void(llvm::Value*, llvm::Value*)> visit);
  /// Writes a Truth for each state.
  void write_truths(llvm::Value* out);

 private:
  using Answers = Emitter::Speculated;

  VectorCondition(Code& code, llvm::Value* states, llvm::Value* count, uint64_t words)
      : code_(code), states_(states), count_(count), words_(words) {}

  bool find_varying(llvm::BasicBlock& block);
  /// Which word of the state a load reads.
  llvm::Value* word_read_by(const llvm::LoadInst& load) const;
  void fetch_columns();
  /// Returns vectors of bits, for the states from `first` on. Those past the end of the batch mean nothing.
  Answers evaluate(llvm::Value* first);
  llvm::Value* widened(llvm::Value* scalar);
  llvm::Value* widen(llvm::Instruction& scalar, llvm::Value* first);

  Code& code_;
  llvm::Value* states_;
  llvm::Value* count_;
  uint64_t words_;
  /// A placeholder for the address of the one state.
  llvm::Value* state_ = nullptr;
  Answers scalar_answers_;
  /// The instructions that depend on it, in order, each with its vector once that is written.
  llvm::MapVector<llvm::Value*, llvm::Value*> varying_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> columns_;
};

}  // namespace vervet::codegen
