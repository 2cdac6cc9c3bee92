#include "codegen/vector_condition.hpp"

#include <cstddef>

namespace vervet::codegen {
namespace {

llvm::Value* vectors_for(Code& code, llvm::Value* states) {
  return code.CreateUDiv(code.plus(states, lane_count - 1), code.word(lane_count));
}

}  // namespace

std::optional<VectorCondition> VectorCondition::prepare(Emitter& emit, std::span<const ir::Node* const> conjuncts,
                                                        llvm::Value* states, llvm::Value* count, uint64_t words) {
  Code& code = emit.code();
  llvm::BasicBlock* block = code.block();
  code.enter(block);
  VectorCondition condition(code, states, count, words);
  condition.state_ = code.CreateFreeze(states);
  emit.set_context({condition.state_});
  condition.scalar_answers_ = emit.speculate(conjuncts);
  if (condition.find_varying(*block)) {
    condition.fetch_columns();
    return condition;
  }
  while (!block->empty()) block->back().eraseFromParent();
  return std::nullopt;
}

bool VectorCondition::find_varying(llvm::BasicBlock& block) {
  varying_[state_] = nullptr;
  for (llvm::Instruction& instruction : block) {
    if (llvm::none_of(instruction.operands(), [&](llvm::Value* operand) { return varying_.contains(operand); }))
      continue;
    const bool has_vector_form = llvm::isa<llvm::BinaryOperator, llvm::ICmpInst, llvm::SelectInst, llvm::ZExtInst,
                                           llvm::GetElementPtrInst, llvm::LoadInst>(instruction);
    if (!has_vector_form || instruction.isIntDivRem()) return false;
    varying_[&instruction] = nullptr;
  }
  return true;
}

llvm::Value* VectorCondition::word_read_by(const llvm::LoadInst& load) const {
  if (load.getPointerOperand() == state_) return code_.word(0);
  const auto* address = llvm::cast<llvm::GetElementPtrInst>(load.getPointerOperand());
  const bool is_one_word = address->getPointerOperand() == state_ && !varying_.contains(address->getOperand(1));
  return is_one_word ? address->getOperand(1) : nullptr;
}

void VectorCondition::fetch_columns() {
  for (const auto& [scalar, vector] : varying_) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(scalar);
    llvm::Value* word = load != nullptr ? word_read_by(*load) : nullptr;
    if (word == nullptr || columns_.contains(word)) continue;
    llvm::Value* entry =
        code_.word_at(code_.CreateLoad(code_.getPtrTy(), code_.field(offsetof(Runtime, columns))), word);
    code_.when(code_.CreateIsNull(code_.CreateLoad(code_.getPtrTy(), entry)),
               [&] { code_.call_back(fill_column, {code_.runtime(), word}); });
    columns_[word] = code_.CreateLoad(code_.getPtrTy(), entry);
  }
}

llvm::Value* VectorCondition::widened(llvm::Value* scalar) {
  return varying_.contains(scalar) ? varying_[scalar] : code_.CreateVectorSplat(lane_count, scalar);
}

llvm::Value* VectorCondition::widen(llvm::Instruction& scalar, llvm::Value* first) {
  llvm::Type* type = llvm::FixedVectorType::get(scalar.getType(), lane_count);
  if (&scalar == state_) {
    llvm::Type* numbers = llvm::FixedVectorType::get(code_.getInt64Ty(), lane_count);
    llvm::Value* index = code_.CreateBinaryIntrinsic(llvm::Intrinsic::umin,
                                                     code_.CreateAdd(widened(first), code_.CreateStepVector(numbers)),
                                                     widened(code_.plus(count_, ~Word{0})));
    return code_.word_at(states_, code_.CreateMul(index, widened(code_.word(words_))));
  }
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&scalar)) {
    llvm::Value* word = word_read_by(*load);
    return word != nullptr ? static_cast<llvm::Value*>(
                                 code_.CreateAlignedLoad(type, code_.word_at(columns_[word], first), llvm::Align(8)))
                           : code_.CreateMaskedGather(type, widened(load->getPointerOperand()), llvm::Align(8));
  }
  llvm::Instruction* vector = scalar.clone();
  vector->mutateType(type);
  for (llvm::Use& operand : vector->operands()) operand.set(widened(operand.get()));
  return code_.Insert(vector);
}

VectorCondition::Answers VectorCondition::evaluate(llvm::Value* first) {
  for (auto& [scalar, vector] : varying_) vector = widen(*llvm::cast<llvm::Instruction>(scalar), first);
  const auto [truth, failed] = scalar_answers_;
  const Answers answers{widened(truth), failed != nullptr ? widened(failed) : nullptr};
  for (const auto& [scalar, vector] : llvm::reverse(varying_)) llvm::cast<llvm::Instruction>(scalar)->eraseFromParent();
  return answers;
}

void VectorCondition::for_each_passing(llvm::function_ref<void(llvm::Value*, llvm::Value*)> visit) {
  Code& code = code_;
  // The answers of 64 states are gathered as the bits of a word.
  code.repeat(code.word(0), code.CreateLShr(code.plus(count_, 63), 6), [&](llvm::Value* group) {
    llvm::Value* base = code.CreateShl(group, 6);
    llvm::Value* size = code.CreateBinaryIntrinsic(llvm::Intrinsic::umin, code.CreateSub(count_, base), code.word(64));
    llvm::Value* passing = code.cell(code.word(0));
    llvm::Value* failing = code.cell(code.word(0));
    code.repeat(code.word(0), vectors_for(code, size), [&](llvm::Value* vector) {
      llvm::Value* shift = code.times(vector, lane_count);
      const auto note = [&](llvm::Value* cell, llvm::Value* bits) {
        llvm::Value* number = code.widen(code.CreateBitCast(bits, code.getIntNTy(lane_count)));
        code.CreateStore(code.CreateOr(code.get(cell), code.CreateShl(number, shift)), cell);
      };
      const auto [truth, failed] = evaluate(code.CreateAdd(base, shift));
      note(passing, truth);
      if (failed != nullptr) note(failing, failed);
    });
    llvm::Value* failures = code.get(failing);
    llvm::Value* real = code.CreateLShr(code.word(~Word{0}), code.CreateSub(code.word(64), size));
    code.CreateStore(code.CreateAnd(code.CreateOr(code.get(passing), failures), real), passing);
    llvm::BasicBlock* head = code.block();
    llvm::BasicBlock* done = code.block();
    code.enter(head);
    llvm::Value* rest = code.get(passing);
    code.leave_if(code.CreateIsNull(rest), done);
    code.CreateStore(code.CreateAnd(rest, code.plus(rest, ~Word{0})), passing);
    llvm::Value* bit = code.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, rest, code.getTrue());
    visit(code.CreateOr(base, bit),
          can_fail() ? code.CreateTrunc(code.CreateLShr(failures, bit), code.getInt1Ty()) : nullptr);
    code.CreateBr(head);
    code.SetInsertPoint(done);
  });
}

void VectorCondition::write_truths(llvm::Value* out) {
  Code& code = code_;
  // The last vector may reach past the end of `out`.
  llvm::Value* padded = code.temporary(uint64_t{max_batch} * 8).base;
  code.repeat(code.word(0), vectors_for(code, count_), [&](llvm::Value* vector) {
    const auto [truth, failed] = evaluate(code.times(vector, lane_count));
    llvm::Value* bytes = code.CreateZExt(truth, llvm::FixedVectorType::get(code.getInt8Ty(), lane_count));
    if (failed != nullptr)
      bytes = code.CreateSelect(
          failed, code.CreateVectorSplat(lane_count, code.getInt8(static_cast<uint8_t>(Truth::Error))), bytes);
    code.CreateStore(bytes, code.CreateInBoundsGEP(bytes->getType(), padded, vector));
  });
  code.CreateMemCpy(out, llvm::Align(1), padded, llvm::Align(8), count_);
}

}  // namespace vervet::codegen
