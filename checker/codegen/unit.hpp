// A compilation unit: one LLVM module in the making, with the functions and constants that its kernels share.
#pragma once

#include <llvm/IR/Module.h>

#include <map>

#include "codegen/code.hpp"

namespace vervet::codegen {

/// Estimates for some code, with all that it calls.
struct Cost {
  /// The operations that it may run between two looks at the stop flag.
  uint64_t work = 0;
  uint64_t stack_bytes = 0;
  /// The instructions of the callees that will be inlined into it.
  uint64_t inlined_size = 0;
};

/// An IR function as compiled: status (Runtime*, state, [step], arguments, [result]), where 0 is success.
struct Callee {
  llvm::Function* function = nullptr;
  bool takes_step = false;
  bool can_fail = true;
  Cost cost;
  /// Its instructions, with those that will be inlined into it.
  uint64_t size = 0;
};

class Unit {
 public:
  Unit(const ir::Model& model, const ModelSignature& signature, llvm::Module& module, Tier tier)
      : model_(model), signature_(signature), module_(module), tier_(tier) {}

  const ir::Model& model() const { return model_; }
  const ModelSignature& signature() const { return signature_; }
  Tier tier() const { return tier_; }
  llvm::Type* pointer_type() const { return llvm::PointerType::get(module_.getContext(), 0); }
  llvm::Type* word_type() const { return llvm::Type::getInt64Ty(module_.getContext()); }

  /// Compiles the function, and those that it calls, unless that is done.
  const Callee& callee(const ir::Function& function);
  /// A new function that returns a word.
  llvm::Function* declare(llvm::ArrayRef<llvm::Type*> parameters);
  Place constant(const std::vector<Word>& packed);

 private:
  void compile(const ir::Function& function);

  const ir::Model& model_;
  const ModelSignature& signature_;
  llvm::Module& module_;
  Tier tier_;
  std::map<const ir::Function*, Callee> callees_;
  std::map<llvm::Constant*, llvm::GlobalVariable*> constants_;
};

}  // namespace vervet::codegen
