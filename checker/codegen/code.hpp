// Writes one LLVM function: its control flow, its checks, and its access to packed bits.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

#include "codegen/compiler.hpp"

namespace vervet::codegen {

/// Up to 64 bits in a register: a scalar's own value, or else the packed form.
struct Scalar {
  llvm::Value* value = nullptr;
  ir::Interval bounds;
};

/// Where packed bits start: `offset + shift` bits into the words at `base`.
struct Place {
  llvm::Value* base = nullptr;
  uint64_t offset = 0;
  /// The part that is known only at run time: at most `max_shift`, and a multiple of `shift_unit`, a power of two.
  llvm::Value* shift = nullptr;
  uint64_t max_shift = 0;
  uint64_t shift_unit = 64;

  Place operator+(uint64_t bits) const { return {base, offset + bits, shift, max_shift, shift_unit}; }
  bool is_word_aligned() const { return offset % 64 == 0 && shift_unit == 64; }
};

class Code : public llvm::IRBuilder<> {
 public:
  /// The function's first argument is the Runtime.
  Code(llvm::Function* function, Tier tier);

  Tier tier() const { return tier_; }
  llvm::Value* runtime() const { return function_->getArg(0); }
  llvm::Value* word(uint64_t value) { return getInt64(value); }
  Scalar constant(int64_t value) { return {getInt64(static_cast<uint64_t>(value)), {value, value}}; }
  llvm::Value* address_of(const void* object) {
    return CreateIntToPtr(word(reinterpret_cast<uintptr_t>(object)), getPtrTy());
  }
  template <class... Parameters>
  void call_back(void (*callee)(Parameters...), llvm::ArrayRef<llvm::Value*> arguments) {
    call_address(reinterpret_cast<const void*>(callee), arguments);
  }
  llvm::Value* field(size_t runtime_offset) {
    return CreateConstInBoundsGEP1_64(getInt8Ty(), runtime(), runtime_offset);
  }
  llvm::Value* word_at(llvm::Value* base, llvm::Value* index) { return CreateInBoundsGEP(getInt64Ty(), base, index); }
  llvm::Value* get(llvm::Value* address) { return CreateLoad(getInt64Ty(), address); }
  llvm::Value* plus(llvm::Value* value, uint64_t addend) {
    return addend == 0 ? value : CreateAdd(value, word(addend));
  }
  llvm::Value* times(llvm::Value* value, uint64_t factor) {
    return factor == 1 ? value : CreateMul(value, word(factor));
  }
  llvm::Value* widen(llvm::Value* value) { return CreateZExt(value, getInt64Ty()); }
  llvm::Value* lies_in(llvm::Value* number, uint64_t first, uint64_t count) {
    return CreateICmpULT(plus(number, -first), word(count));
  }

  // Control flow.
  llvm::BasicBlock* block() { return llvm::BasicBlock::Create(getContext(), "", function_); }
  /// Jumps to `next`, and goes on writing there.
  void enter(llvm::BasicBlock* next);
  /// Jumps to `target`. What is written after this is never run.
  void leave(llvm::BasicBlock* target);
  void leave_if(llvm::Value* condition, llvm::BasicBlock* target);
  void when(llvm::Value* condition, llvm::function_ref<void()> body);
  void repeat(llvm::Value* first, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body);
  /// The address of a new word on the stack, which starts as `initial`.
  llvm::Value* cell(llvm::Value* initial);

  // Errors.
  /// Where control goes on an error.
  llvm::BasicBlock* on_failure = nullptr;
  void check(llvm::Value* ok, const ir::Node& node, Failure failure, llvm::Value* value = nullptr);
  /// `value`, once it is checked to lie in `allowed`.
  Scalar check_within(Scalar value, ir::Interval allowed, const ir::Node& node, Failure failure);
  void poll_stop_flag(const ir::Node& node);

  /// Code can be written without branches, by also running what a short circuit would skip. A check that fails is
  /// then only noted, and the code goes on.
  struct Speculation {
    /// Whether the code being written would really have run. Null means that it always would.
    llvm::Value* reached = nullptr;
    /// Whether a check that would really have run has failed. Null means that none can.
    llvm::Value* deferred_failure = nullptr;
  };
  Speculation* speculation = nullptr;
  /// Writes `body` with no branch, though its checks count only where `condition` holds. Not for the diagnostic tier.
  void speculate_if(llvm::Value* condition, llvm::function_ref<void()> body);

  // Packed bits.
  Place temporary(uint64_t bits);
  Place zeroed(uint64_t bits);
  uint64_t stack_bytes() const { return stack_bytes_; }
  /// `index` times `stride` bits further on. The index is not negative.
  Place advance(Place place, Scalar index, uint64_t stride);
  llvm::Value* bit_offset(Place place) {
    return place.shift != nullptr ? plus(place.shift, place.offset) : word(place.offset);
  }
  llvm::Value* load(Place place, uint64_t width);
  void store(Place place, uint64_t width, llvm::Value* bits);
  /// Calls `visit(index, width)` for each word's worth of `bits`.
  void for_each_chunk(uint64_t bits, llvm::function_ref<void(Scalar, uint64_t)> visit);
  void copy(Place to, Place from, uint64_t bits);
  void clear(Place place, uint64_t bits);
  llvm::Value* differ(Place a, Place b, uint64_t bits);

  Scalar load(Place place, const ir::Type& type);
  void store(Place place, const ir::Type& type, Scalar value);
  /// A value from its packed form, and back.
  Scalar decode(llvm::Value* bits, const ir::Type& type);
  llvm::Value* encode(Scalar value, const ir::Type& type) {
    return plus(value.value, -static_cast<uint64_t>(type.bias()));
  }

 private:
  /// The word or two that a field lies in, and the bit of the first at which it starts.
  struct Words {
    llvm::Value* first = nullptr;
    llvm::Value* last = nullptr;
    llvm::Value* bit = nullptr;
  };
  Words locate(Place place, uint64_t width);
  void call_address(const void* callee, llvm::ArrayRef<llvm::Value*> arguments);

  llvm::Function* function_;
  Tier tier_;
  uint64_t stack_bytes_ = 0;
};

}  // namespace vervet::codegen
