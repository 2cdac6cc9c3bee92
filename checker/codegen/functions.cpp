// Functions and calls.
#include <fmt/core.h>

#include <cstddef>

#include "codegen/emitter.hpp"
#include "ir/limits.hpp"

namespace vervet::codegen {

using ir::Op;
using Storage = ir::Variable::Storage;

namespace {

constexpr uint64_t largest_inlined = 300;
/// What a call takes beside its locals: saved registers, and the values that quick code spills.
constexpr uint64_t frame_overhead = 64;

bool sees_step(const ir::Function& function) {
  bool sees = false;
  for_each_node(*function.body, [&](const ir::Node& node) { sees |= node.op >= Op::Old && node.op <= Op::Result; });
  return sees;
}

}  // namespace

llvm::Function* Unit::declare(llvm::ArrayRef<llvm::Type*> parameters) {
  auto* type = llvm::FunctionType::get(llvm::Type::getInt64Ty(module.getContext()), parameters, false);
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::PrivateLinkage, "", module);
  function->setDoesNotThrow();
  return function;
}

Place Unit::constant(const std::vector<Word>& packed) {
  llvm::Constant* words = llvm::ConstantDataArray::get(module.getContext(), packed);
  llvm::GlobalVariable*& global = constants_[words];
  if (global == nullptr)
    global = new llvm::GlobalVariable(module, words->getType(), true, llvm::GlobalValue::PrivateLinkage, words);
  return {global};
}

const Callee& Unit::callee(const ir::Function& function) {
  // Callees come first, by a stack of our own, because a chain of calls may be very long.
  std::vector<std::pair<const ir::Function*, bool>> pending{{&function, false}};
  while (!pending.empty()) {
    const auto [next, callees_done] = pending.back();
    pending.pop_back();
    if (callees_.contains(next)) continue;
    if (callees_done) {
      compile(*next);
      continue;
    }
    pending.emplace_back(next, true);
    for_each_node(*next->body, [&, caller = next](const ir::Node& node) {
      if (node.function != nullptr && node.function != caller) pending.emplace_back(node.function, false);
    });
  }
  return callees_.at(&function);
}

void Unit::compile(const ir::Function& function) {
  llvm::Type* pointer = llvm::PointerType::get(module.getContext(), 0);
  llvm::Type* word = llvm::Type::getInt64Ty(module.getContext());
  Callee& compiled = callees_[&function];
  compiled.takes_step = sees_step(function);
  std::vector<llvm::Type*> types{pointer, pointer};
  if (compiled.takes_step) types.insert(types.end(), {pointer, word, pointer});
  for (const ir::Variable* parameter : function.parameters) {
    if (parameter->storage == Storage::Reference || parameter->type->bits > 64) types.push_back(pointer);
    if (parameter->storage == Storage::Reference || parameter->type->bits <= 64) types.push_back(word);
  }
  if (function.result != nullptr) types.push_back(pointer);
  compiled.function = declare(types);

  Emitter emit(*this, compiled.function);
  Code& code = emit.code;
  llvm::Argument* argument = compiled.function->arg_begin() + 1;
  emit.state = argument++;
  if (compiled.takes_step) emit.step = {argument++, argument++, argument++};
  for (const ir::Variable* parameter : function.parameters) {
    const ir::Type& type = *parameter->type;
    if (parameter->storage == Storage::Reference) {
      emit.bind(*parameter, Place{argument++, 0, argument++, ir::limits::value_bits, 1});
    } else if (type.bits > 64) {
      emit.bind(*parameter, Place{argument++});
    } else {
      emit.bind(*parameter, Scalar{argument++, type.is_scalar() ? type.values : ir::Interval{}});
    }
  }
  code.on_failure = code.block();
  emit.run_body(function, {function.result != nullptr ? argument : nullptr});
  code.CreateRet(code.word(0));
  code.SetInsertPoint(code.on_failure);
  code.CreateRet(code.word(1));

  compiled.can_fail = code.on_failure->hasNPredecessorsOrMore(1);
  compiled.work = emit.work;
  compiled.stack_bytes = emit.checked_stack_bytes(function.span) + frame_overhead;
  compiled.size = compiled.function->getInstructionCount() + emit.inlined_size;
  if (compiled.size <= largest_inlined && !function.recursive)
    compiled.function->addFnAttr(llvm::Attribute::AlwaysInline);
  for (llvm::Instruction* charge : emit.frame_charges)
    charge->setOperand(1, code.word(compiled.stack_bytes + (8 * compiled.size)));
}

uint64_t Emitter::checked_stack_bytes(const Span& where) const {
  const uint64_t bytes = code.stack_bytes() + callee_stack_bytes_;
  if (bytes <= ir::limits::stack_bytes) return bytes;
  throw InputError(where, fmt::format("the local values here need more memory than the limit of {} MiB",
                                      ir::limits::stack_bytes >> 20));
}

Place Emitter::call(const ir::Function& function, const ir::Node* site) {
  const Callee& callee = unit_.callee(function);
  llvm::SmallVector<llvm::Value*, 8> arguments{code.runtime(), state};
  if (callee.takes_step) arguments.append({step.before, step.number, step.result});
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const ir::Node& given = (*site)[i];
    if (function.parameters[i]->storage == Storage::Reference) {
      const Place referred = place(given);
      arguments.append({referred.base, code.bit_offset(referred)});
    } else {
      arguments.push_back(given.type->bits <= 64 ? value(given).value : snapshot(given).base);
    }
  }
  const Place result = function.result != nullptr ? code.zeroed(function.result->bits) : Place{};
  if (result.base != nullptr) arguments.push_back(result.base);

  const bool recurses = callee.function == code.GetInsertBlock()->getParent();
  llvm::Value* stack_before = recurses ? code.get(code.field(offsetof(Runtime, stack_bytes))) : nullptr;
  if (recurses) {
    frame_charges.push_back(code.Insert(llvm::BinaryOperator::CreateAdd(stack_before, code.word(0))));
    code.check(code.CreateICmpULT(frame_charges.back(), code.word(ir::limits::stack_bytes)), *site, Failure::TooDeep);
    code.CreateStore(frame_charges.back(), code.field(offsetof(Runtime, stack_bytes)));
  }
  if (recurses || callee.work > work_between_polls) code.poll_stop_flag(function.ending);
  llvm::Value* status = code.CreateCall(callee.function, arguments);
  if (recurses) code.CreateStore(stack_before, code.field(offsetof(Runtime, stack_bytes)));
  if (callee.can_fail) code.leave_if(code.CreateIsNotNull(status), code.on_failure);

  work += std::min(callee.work, work_between_polls);
  callee_stack_bytes_ = std::max(callee_stack_bytes_, callee.stack_bytes);
  if (callee.function->hasFnAttribute(llvm::Attribute::AlwaysInline)) inlined_size += callee.size;
  return result;
}

}  // namespace vervet::codegen
