#include "codegen/code.hpp"

#include <llvm/IR/MDBuilder.h>

#include <cstddef>
#include <utility>

namespace vervet::codegen {
namespace {

/// Longer runs of words get a loop.
constexpr uint64_t most_unrolled_words = 8;

bool is_constant(llvm::Value* value, uint64_t number) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  return constant != nullptr && constant->getZExtValue() == number;
}

}  // namespace

Code::Code(llvm::Function* function, Tier tier) : IRBuilder(function->getContext()), function_(function), tier_(tier) {
  SetInsertPoint(block());
}

void Code::call_address(const void* callee, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*, 4> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  CreateCall(llvm::FunctionType::get(getVoidTy(), types, false), address_of(callee), arguments);
}

void Code::enter(llvm::BasicBlock* next) {
  CreateBr(next);
  next->moveAfter(GetInsertBlock());
  SetInsertPoint(next);
}

void Code::leave(llvm::BasicBlock* target) {
  CreateBr(target);
  SetInsertPoint(block());
}

void Code::leave_if(llvm::Value* condition, llvm::BasicBlock* target) {
  if (is_constant(condition, 0)) return;
  llvm::BasicBlock* next = block();
  llvm::MDNode* seldom = target == on_failure ? llvm::MDBuilder(getContext()).createBranchWeights(1, 2000) : nullptr;
  CreateCondBr(condition, target, next, seldom);
  SetInsertPoint(next);
}

void Code::when(llvm::Value* condition, llvm::function_ref<void()> body) {
  llvm::BasicBlock* done = block();
  leave_if(CreateNot(condition), done);
  body();
  enter(done);
}

void Code::repeat(llvm::Value* first, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body) {
  llvm::BasicBlock* before = GetInsertBlock();
  llvm::BasicBlock* head = block();
  llvm::BasicBlock* done = block();
  CreateCondBr(CreateICmpULT(first, end), head, done);
  SetInsertPoint(head);
  llvm::PHINode* index = CreatePHI(getInt64Ty(), 2);
  index->addIncoming(first, before);
  body(index);
  llvm::Value* next = CreateNUWAdd(index, word(1));
  index->addIncoming(next, GetInsertBlock());
  CreateCondBr(CreateICmpULT(next, end), head, done);
  done->moveAfter(GetInsertBlock());
  SetInsertPoint(done);
}

llvm::Value* Code::cell(llvm::Value* initial) {
  llvm::Value* address = temporary(64).base;
  CreateStore(initial, address);
  return address;
}

void Code::check(llvm::Value* ok, const ir::Node& node, Failure failure, llvm::Value* value) {
  if (is_constant(ok, 1)) return;
  llvm::Value* failed = CreateNot(ok);
  if (speculation != nullptr) {
    if (speculation->reached != nullptr) failed = CreateAnd(failed, speculation->reached);
    llvm::Value*& earlier = speculation->deferred_failure;
    earlier = earlier != nullptr ? CreateOr(earlier, failed) : failed;
  } else if (tier_ == Tier::Diagnostic) {
    when(failed, [&] {
      call_back(describe_failure, {runtime(), address_of(&node), word(static_cast<uint64_t>(failure)),
                                   value != nullptr ? value : word(0)});
      leave(on_failure);
    });
  } else {
    leave_if(failed, on_failure);
  }
}

void Code::speculate_if(llvm::Value* condition, llvm::function_ref<void()> body) {
  Speculation own;
  Speculation* const outer = std::exchange(speculation, speculation != nullptr ? speculation : &own);
  llvm::Value* const reached = speculation->reached;
  speculation->reached = reached != nullptr ? CreateAnd(reached, condition) : condition;
  body();
  speculation->reached = reached;
  speculation = outer;
  if (own.deferred_failure != nullptr) leave_if(own.deferred_failure, on_failure);
}

Scalar Code::check_within(Scalar value, ir::Interval allowed, const ir::Node& node, Failure failure) {
  if (allowed.contains(value.bounds)) return value;
  llvm::Value* ok = CreateICmpULE(plus(value.value, -static_cast<uint64_t>(allowed.low)), word(allowed.span()));
  check(ok, node, failure, value.value);
  // Code that goes on after a failed check must still stay inside its arrays.
  if (speculation != nullptr || is_constant(ok, 0))
    return {CreateSelect(ok, value.value, constant(allowed.low).value), allowed};
  return {value.value, value.bounds.within(allowed)};
}

void Code::poll_stop_flag(const ir::Node& node) {
  llvm::LoadInst* flag = CreateLoad(getInt8Ty(), CreateLoad(getPtrTy(), field(offsetof(Runtime, stop))), true);
  check(CreateIsNull(flag), node, Failure::Stopped);
}

Place Code::temporary(uint64_t bits) {
  stack_bytes_ += words_for(bits) * sizeof(Word);
  llvm::BasicBlock& entry = function_->getEntryBlock();
  llvm::Type* type =
      bits <= 64 ? getInt64Ty() : static_cast<llvm::Type*>(llvm::ArrayType::get(getInt64Ty(), words_for(bits)));
  return {IRBuilder<>(&entry, entry.begin()).CreateAlloca(type)};
}

Place Code::zeroed(uint64_t bits) {
  const Place place = temporary(bits);
  clear(place, words_for(bits) * 64);
  return place;
}

Place Code::advance(Place place, Scalar index, uint64_t stride) {
  if (stride == 0) return place;
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(index.value))
    return place + (known->getZExtValue() * stride);
  llvm::Value* shift = times(index.value, stride);
  place.shift = place.shift != nullptr ? CreateAdd(place.shift, shift) : shift;
  place.max_shift += static_cast<uint64_t>(index.bounds.high) * stride;
  place.shift_unit = std::min(place.shift_unit, stride & -stride);
  return place;
}

Code::Words Code::locate(Place place, uint64_t width) {
  const uint64_t first = place.offset / 64;
  const uint64_t last = (place.offset + place.max_shift + width - 1) / 64;
  const auto fixed_word = [&](uint64_t index) { return index == 0 ? place.base : word_at(place.base, word(index)); };
  if (place.shift == nullptr)
    return {fixed_word(first), first == last ? nullptr : fixed_word(last), word(place.offset % 64)};
  if (first == last) return {fixed_word(first), nullptr, plus(place.shift, place.offset % 64)};
  llvm::Value* start = bit_offset(place);
  const bool may_straddle = (place.offset % place.shift_unit) + width > place.shift_unit;
  return {word_at(place.base, CreateLShr(start, 6)),
          may_straddle ? word_at(place.base, CreateLShr(plus(start, width - 1), 6)) : nullptr,
          place.shift_unit == 64 ? word(place.offset % 64) : CreateAnd(start, 63)};
}

llvm::Value* Code::load(Place place, uint64_t width) {
  if (width == 0) return word(0);
  const Words words = locate(place, width);
  llvm::Value* bits = get(words.first);
  if (!is_constant(words.bit, 0)) bits = CreateLShr(bits, words.bit);
  // Two shifts, because one of 64 is undefined. If both words are the same one, these bits fall outside the mask.
  if (words.last != nullptr) bits = CreateOr(bits, CreateShl(CreateShl(get(words.last), 1), CreateXor(words.bit, 63)));
  return width == 64 ? bits : CreateAnd(bits, low_bits(width));
}

void Code::store(Place place, uint64_t width, llvm::Value* bits) {
  if (width == 0) return;
  const Words words = locate(place, width);
  const auto merge = [&](llvm::Value* address, const auto& position) {
    llvm::Value* mask = position(word(low_bits(width)));
    llvm::Value* kept = is_constant(mask, ~Word{0}) ? nullptr : CreateAnd(get(address), CreateNot(mask));
    CreateStore(kept != nullptr ? CreateOr(kept, position(bits)) : bits, address);
  };
  merge(words.first,
        [&](llvm::Value* value) { return is_constant(words.bit, 0) ? value : CreateShl(value, words.bit); });
  if (words.last == nullptr) return;
  merge(words.last, [&](llvm::Value* value) { return CreateLShr(CreateLShr(value, 1), CreateXor(words.bit, 63)); });
}

void Code::for_each_chunk(uint64_t bits, llvm::function_ref<void(Scalar, uint64_t)> visit) {
  const auto whole = static_cast<int64_t>(bits / 64);
  if (bits / 64 > most_unrolled_words) {
    repeat(word(0), word(bits / 64), [&](llvm::Value* index) { visit({index, {0, whole - 1}}, 64); });
  } else {
    for (int64_t index = 0; index < whole; ++index) visit(constant(index), 64);
  }
  if (bits % 64 != 0) visit(constant(whole), bits % 64);
}

void Code::copy(Place to, Place from, uint64_t bits) {
  if (bits / 64 > most_unrolled_words && to.is_word_aligned() && from.is_word_aligned()) {
    CreateMemMove(locate(to, 64).first, llvm::Align(8), locate(from, 64).first, llvm::Align(8), bits / 64 * 8);
    copy(to + (bits / 64 * 64), from + (bits / 64 * 64), bits % 64);
    return;
  }
  for_each_chunk(bits, [&](Scalar index, uint64_t width) {
    store(advance(to, index, 64), width, load(advance(from, index, 64), width));
  });
}

void Code::clear(Place place, uint64_t bits) {
  for_each_chunk(bits, [&](Scalar index, uint64_t width) { store(advance(place, index, 64), width, word(0)); });
}

llvm::Value* Code::differ(Place a, Place b, uint64_t bits) {
  const auto difference = [&](Scalar index, uint64_t width) {
    return CreateXor(load(advance(a, index, 64), width), load(advance(b, index, 64), width));
  };
  if (bits / 64 > most_unrolled_words) {
    llvm::Value* found = cell(word(0));
    for_each_chunk(bits, [&](Scalar index, uint64_t width) {
      CreateStore(CreateOr(get(found), difference(index, width)), found);
    });
    return CreateIsNotNull(get(found));
  }
  llvm::Value* found = nullptr;
  for_each_chunk(bits, [&](Scalar index, uint64_t width) {
    found = found != nullptr ? CreateOr(found, difference(index, width)) : difference(index, width);
  });
  return found != nullptr ? CreateIsNotNull(found) : getFalse();
}

Scalar Code::decode(llvm::Value* bits, const ir::Type& type) {
  llvm::Value* value = plus(bits, static_cast<uint64_t>(type.bias()));
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(value)) return constant(known->getSExtValue());
  return {value, type.is_scalar() ? type.values : ir::Interval{}};
}

Scalar Code::load(Place place, const ir::Type& type) { return decode(load(place, type.bits), type); }

void Code::store(Place place, const ir::Type& type, Scalar value) { store(place, type.bits, encode(value, type)); }

}  // namespace vervet::codegen
