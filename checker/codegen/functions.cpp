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
  for_each_node(*function.body, [&](const ir::Node& node) { sees |= is_step_query(node.op); });
  return sees;
}

}  // namespace

llvm::Function* Unit::declare(llvm::ArrayRef<llvm::Type*> parameters) {
  auto* type = llvm::FunctionType::get(word_type(), parameters, false);
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::PrivateLinkage, "", module_);
  function->setDoesNotThrow();
  return function;
}

Place Unit::constant(const std::vector<Word>& packed) {
  llvm::Constant* words = llvm::ConstantDataArray::get(module_.getContext(), packed);
  llvm::GlobalVariable*& global = constants_[words];
  if (global == nullptr)
    global = new llvm::GlobalVariable(module_, words->getType(), true, llvm::GlobalValue::PrivateLinkage, words);
  return {global};
}

const Callee& Unit::callee(const ir::Function& function) {
  // Callees come first, and wait in a vector, because a chain of calls may be too long to recurse on.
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
  llvm::Type* pointer = pointer_type();
  llvm::Type* word = word_type();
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
  Code& code = emit.code();
  llvm::Argument* argument = compiled.function->arg_begin() + 1;
  Emitter::Context context{argument++};
  if (compiled.takes_step) context = {context.state, argument++, argument++, argument++};
  emit.set_context(context);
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
  compiled.cost = emit.checked_cost(function.span);
  compiled.cost.stack_bytes += frame_overhead;
  compiled.size = compiled.function->getInstructionCount() + compiled.cost.inlined_size;
  if (compiled.size <= largest_inlined && !function.recursive)
    compiled.function->addFnAttr(llvm::Attribute::AlwaysInline);
  emit.set_frame_size(compiled.cost.stack_bytes + (8 * compiled.size));
}

void Emitter::set_frame_size(uint64_t bytes) {
  for (llvm::Instruction* charge : frame_charges_) charge->setOperand(1, code_.word(bytes));
}

Cost Emitter::checked_cost(const Span& where) const {
  Cost total = cost_;
  total.stack_bytes += code_.stack_bytes();
  if (total.stack_bytes <= ir::limits::stack_bytes) return total;
  throw InputError(where, fmt::format("the local values here need more memory than the limit of {} MiB",
                                      ir::limits::stack_bytes >> 20));
}

Place Emitter::call(const ir::Function& function, const ir::Node* site) {
  const Callee& callee = unit_.callee(function);
  llvm::SmallVector<llvm::Value*, 8> arguments{code_.runtime(), context_.state};
  if (callee.takes_step) arguments.append({context_.state_before, context_.step, context_.result});
  // The callee gets only the address of a reference, so the caller checks that what was written there still exists.
  std::vector<std::pair<Location, const ir::Type*>> written;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const ir::Node& given = (*site)[i];
    if (function.parameters[i]->storage == Storage::Reference) {
      const Location referred = locate(given);
      arguments.append({referred.place.base, code_.bit_offset(referred.place)});
      if (function.written_references.contains(function.parameters[i])) written.emplace_back(referred, given.type);
    } else {
      arguments.push_back(given.type->bits <= 64 ? value(given).value : snapshot(given).base);
    }
  }
  const Place result = function.result != nullptr ? code_.zeroed(function.result->bits) : Place{};
  if (result.base != nullptr) arguments.push_back(result.base);

  const bool recurses = callee.function == code_.GetInsertBlock()->getParent();
  llvm::Value* stack_before = recurses ? code_.get(code_.field(offsetof(Runtime, stack_bytes))) : nullptr;
  if (recurses) {
    frame_charges_.push_back(code_.Insert(llvm::BinaryOperator::CreateAdd(stack_before, code_.word(0))));
    code_.check(code_.CreateICmpULT(frame_charges_.back(), code_.word(ir::limits::stack_bytes)), *site,
                Failure::TooDeep);
    code_.CreateStore(frame_charges_.back(), code_.field(offsetof(Runtime, stack_bytes)));
  }
  if (recurses || callee.cost.work > work_between_polls) code_.poll_stop_flag(function.ending);
  llvm::Value* status = code_.CreateCall(callee.function, arguments);
  if (recurses) code_.CreateStore(stack_before, code_.field(offsetof(Runtime, stack_bytes)));
  if (callee.can_fail) code_.leave_if(code_.CreateIsNotNull(status), code_.on_failure);
  for (const auto& [location, type] : written) require_no_lost_write(location, *type);

  cost_.work += std::min(callee.cost.work, work_between_polls);
  cost_.stack_bytes = std::max(cost_.stack_bytes, callee.cost.stack_bytes);
  if (callee.function->hasFnAttribute(llvm::Attribute::AlwaysInline)) cost_.inlined_size += callee.size;
  return result;
}

}  // namespace vervet::codegen
