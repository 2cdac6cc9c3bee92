// A kernel takes one action through a whole batch of states. An optimised kernel first filters the batch by the start
// of the guard, without branches, and then runs the body on the states that pass. No branch predictor can tell whether
// an action is enabled, so this pays for a misprediction once a batch and not once a state.
#include "codegen/kernels.hpp"

#include <algorithm>
#include <cstddef>

#include "codegen/vector_condition.hpp"
#include "ir/analysis/footprint.hpp"
#include "ir/builder.hpp"
#include "ir/choices.hpp"

namespace vervet::codegen {
namespace {

using ir::Node;
using ir::Nodes;
using ir::Op;

llvm::Function* declare_kernel(Unit& unit) {
  llvm::Type* pointer = unit.pointer_type();
  llvm::Function* function = unit.declare({pointer, pointer, unit.word_type(), pointer, pointer, pointer});
  for (const unsigned index : {1U, 3U, 4U, 5U}) function->addParamAttr(index, llvm::Attribute::NoAlias);
  return function;
}

llvm::Value* row(Code& code, llvm::Value* rows, llvm::Value* index, uint64_t words) {
  return code.word_at(rows, code.times(index, words));
}

llvm::Value* byte_at(Code& code, llvm::Value* bytes, llvm::Value* index) {
  return code.CreateInBoundsGEP(code.getInt8Ty(), bytes, index);
}

void increase(Code& code, llvm::Value* counter, llvm::Value* by) {
  code.CreateStore(code.CreateAdd(code.get(counter), by), counter);
}

void for_each_argument_list(Emitter& emit, const ir::Function& function, const ir::Action* action,
                            llvm::function_ref<void(llvm::Value*)> body) {
  Code& code = emit.code();
  if (function.parameters.empty()) {
    body(code.word(0));
    return;
  }
  llvm::Value* first = code.get(code.field(offsetof(Runtime, first)));
  llvm::Value* end = code.get(code.field(offsetof(Runtime, end)));
  const auto with_arguments = [&](llvm::Value* list) {
    if (action != nullptr && action->interned) {
      emit.bind_interned_arguments(*action, list);
    } else {
      emit.bind_arguments(function.parameters, list);
    }
    body(list);
  };
  if (choice_of(function) == nullptr) return code.repeat(first, end, with_arguments);
  llvm::Value* next = emit.for_each_choice(first, end, count_outcomes(function), with_arguments);
  code.CreateStore(next, code.field(offsetof(Runtime, resume_at)));
}

/// Runs `attempt`, and `on_failure` if that fails. Returns whether it can.
bool guarded(Code& code, llvm::BasicBlock* done, llvm::function_ref<void()> attempt,
             llvm::function_ref<void()> on_failure) {
  code.on_failure = code.block();
  attempt();
  const bool can_fail = code.on_failure->hasNPredecessorsOrMore(1);
  if (can_fail) {
    code.CreateBr(done);
    code.SetInsertPoint(code.on_failure);
    on_failure();
  } else {
    code.on_failure->eraseFromParent();
  }
  code.enter(done);
  return can_fail;
}

/// The words of a state, from the first to the last, that an action may change.
Range words_written_by(const Unit& unit, const ir::Action& action) {
  const auto words = static_cast<uint32_t>(unit.signature().words());
  if (unit.tier() != Tier::Optimised || words == 1 || !unit.model().has_sound_bounds) return {0, words};
  const boost::dynamic_bitset<> writes = effect_footprint_of(action, unit.signature().state_bits).writes;
  Range written;
  for (size_t bit = writes.find_first(); bit < writes.size(); bit = writes.find_next(bit | 63)) {
    if (written.empty()) written.begin = static_cast<uint32_t>(bit / 64);
    written.end = static_cast<uint32_t>(bit / 64) + 1;
  }
  return written;
}

class ActionWriter {
 public:
  ActionWriter(Unit& unit, const ir::Action& action)
      : unit_(unit), action_(action), function_(declare_kernel(unit)), emit_(unit, function_), code_(emit_.code()) {
    add_conjuncts(action.guard, conjuncts_);
  }

  Kernel write() {
    written_ = code_.cell(code_.word(0));
    fired_ = code_.cell(code_.word(0));
    first_step_ = code_.get(code_.field(offsetof(Runtime, first_step)));
    keep_self_loops_ = code_.get(code_.field(offsetof(Runtime, keep_self_loops)));
    leave_if_enabled_nowhere();
    for_each_argument_list(emit_, *action_.effect, &action_, [&](llvm::Value* list) {
      step_ = code_.CreateAdd(first_step_, list);
      attempt_in_each_state();
    });
    code_.CreateStore(code_.get(fired_), code_.field(offsetof(Runtime, fired)));
    code_.CreateRet(code_.get(written_));
    return {function_, can_fail_, emit_.checked_cost(action_.effect->span)};
  }

 private:
  llvm::Value* batch_size() const { return function_->getArg(2); }
  llvm::Value* state_at(llvm::Value* source) {
    return row(code_, function_->getArg(1), source, unit_.signature().words());
  }

  bool needs_no_argument(const Node& condition) const {
    bool needs_none = straight_line_size(condition) != SIZE_MAX;
    for_each_node(condition, [&](const Node& node) {
      needs_none &= std::ranges::count(action_.effect->parameters, node.variable) == 0;
    });
    return needs_none;
  }

  /// Before the first of many argument lists, evaluates the part of the guard that is the same for them all.
  void leave_if_enabled_nowhere() {
    constexpr uint64_t many_lists = 64;
    if (unit_.tier() == Tier::Diagnostic || count_argument_lists(action_.effect->parameters) < many_lists) return;
    const std::span common(conjuncts_.begin(), std::ranges::find_if_not(conjuncts_, [&](const Node* condition) {
                             return needs_no_argument(*condition);
                           }));
    if (common.empty()) return;
    llvm::BasicBlock* go_on = code_.on_failure = code_.block();
    code_.leave_if(code_.CreateIsNotNull(code_.get(code_.field(offsetof(Runtime, first)))), go_on);
    code_.repeat(code_.word(0), batch_size(), [&](llvm::Value* source) {
      llvm::BasicBlock* next = code_.block();
      emit_.set_context({state_at(source)});
      for (const Node* condition : common) emit_.require(*condition, true, next);
      code_.CreateBr(go_on);
      code_.SetInsertPoint(next);
    });
    code_.CreateStore(code_.word(1), code_.field(offsetof(Runtime, enabled_nowhere)));
    code_.CreateStore(code_.word(0), code_.field(offsetof(Runtime, fired)));
    code_.CreateRet(code_.word(0));
    code_.SetInsertPoint(go_on);
  }

  void attempt_in_each_state() {
    constexpr size_t largest_vector_filter = 160;
    constexpr size_t largest_filter = 32;
    if (filter_in_vectors(start_of_guard(largest_vector_filter))) return;
    if (const auto filter = start_of_guard(largest_filter); !filter.empty()) return filter_and_attempt(filter);
    code_.repeat(code_.word(0), batch_size(), [&](llvm::Value* source) { attempt(source, conjuncts_); });
  }

  /// As many of the first conjuncts as can be evaluated without branches, in so many nodes.
  std::span<const Node* const> start_of_guard(size_t most_nodes) const {
    size_t count = 0;
    for (size_t size = 0; unit_.tier() == Tier::Optimised && count < conjuncts_.size(); ++count) {
      size = ir::saturating_add(size, straight_line_size(*conjuncts_[count]));
      if (size > most_nodes) break;
    }
    return std::span(conjuncts_).first(count);
  }

  bool filter_in_vectors(std::span<const Node* const> filter) {
    if (filter.empty()) return false;
    auto condition =
        VectorCondition::prepare(emit_, filter, function_->getArg(1), batch_size(), unit_.signature().words());
    if (!condition) return false;
    condition->for_each_passing([&](llvm::Value* source, llvm::Value* failed) {
      attempt(source, std::span(conjuncts_).subspan(filter.size()), failed);
    });
    return true;
  }

  void filter_and_attempt(std::span<const Node* const> filter) {
    llvm::Value* passed = code_.temporary(uint64_t{max_batch} * 32).base;
    const auto passed_at = [&](llvm::Value* index) {
      return code_.CreateInBoundsGEP(code_.getInt32Ty(), passed, index);
    };
    llvm::Value* count = code_.cell(code_.word(0));
    bool is_exact = true;
    code_.repeat(code_.word(0), batch_size(), [&](llvm::Value* source) {
      emit_.set_context({state_at(source)});
      const auto [truth, failed] = emit_.speculate(filter);
      is_exact = failed == nullptr;
      code_.CreateStore(code_.CreateTrunc(source, code_.getInt32Ty()), passed_at(code_.get(count)));
      increase(code_, count, code_.widen(is_exact ? truth : code_.CreateOr(truth, failed)));
    });
    code_.repeat(code_.word(0), code_.get(count), [&](llvm::Value* index) {
      attempt(code_.widen(code_.CreateLoad(code_.getInt32Ty(), passed_at(index))),
              std::span(conjuncts_).subspan(is_exact ? filter.size() : 0));
    });
  }

  void attempt(llvm::Value* source, std::span<const Node* const> conditions, llvm::Value* failed = nullptr) {
    llvm::BasicBlock* done = code_.block();
    const auto try_step = [&] {
      llvm::Value* state = state_at(source);
      emit_.set_context({state, state, step_});
      if (failed != nullptr) code_.leave_if(failed, code_.on_failure);
      for (const Node* condition : conditions) emit_.require(*condition, true, done);
      emit_.discard_to(done);
      take_step(source, {state});
      emit_.discard_to(nullptr);
    };
    can_fail_ =
        guarded(code_, done, try_step, [&] { code_.call_back(record_fault, {code_.runtime(), source, step_}); });
  }

  /// Builds the successor where it belongs. It stays there only if the count of successors moves past it.
  void take_step(llvm::Value* source, Place before) {
    const ModelSignature& signature = unit_.signature();
    const uint64_t whole_bits = signature.words() * 64;
    llvm::Value* slot = code_.get(written_);
    const Place after{row(code_, function_->getArg(3), slot, signature.words())};
    code_.copy(after, before, whole_bits);
    Place result = after;
    if (action_.effect->result != nullptr) {
      llvm::Value* results = code_.CreateLoad(code_.getPtrTy(), code_.field(offsetof(Runtime, results)));
      result = {row(code_, results, slot, signature.result_words)};
      code_.clear(result, signature.result_words * 64);
    }
    emit_.set_context({after.base, before.base, step_, result.base});
    emit_.run_body(*action_.effect, result);
    for (const ir::Function* hook : action_.hooks) emit_.call(*hook, nullptr);

    const Range written = words_written_by(unit_, action_);
    const auto differ_below = [&](uint64_t end) {
      const uint64_t first = std::min(uint64_t{written.begin} * 64, end);
      return code_.differ(after + first, before + first, std::min(uint64_t{written.end} * 64, end) - first);
    };
    llvm::Value* changed = differ_below(whole_bits);
    llvm::Value* moved = signature.machine_bits < signature.state_bits ? differ_below(signature.machine_bits) : changed;
    llvm::Value* flag = byte_at(code_, function_->getArg(5), source);
    code_.CreateStore(
        code_.CreateOr(code_.CreateLoad(code_.getInt8Ty(), flag), code_.CreateZExt(moved, code_.getInt8Ty())), flag);
    llvm::Value* origin = code_.CreateOr(source, code_.CreateShl(step_, 32));
    code_.CreateAlignedStore(origin, code_.word_at(function_->getArg(4), slot), llvm::Align(alignof(TransitionSource)));
    increase(code_, written_, code_.CreateOr(code_.widen(changed), keep_self_loops_));
    increase(code_, fired_, code_.word(1));
  }

  Unit& unit_;
  const ir::Action& action_;
  llvm::Function* function_;
  Emitter emit_;
  Code& code_;
  Nodes conjuncts_;
  llvm::Value* written_ = nullptr;
  llvm::Value* fired_ = nullptr;
  llvm::Value* first_step_ = nullptr;
  llvm::Value* step_ = nullptr;
  llvm::Value* keep_self_loops_ = nullptr;
  bool can_fail_ = false;
};

}  // namespace

static_assert(std::endian::native == std::endian::little, "a TransitionSource is written as one word");

void add_conjuncts(const Node* condition, Nodes& conjuncts) {
  if (condition->op == Op::And) {
    for (const Node* operand : condition->args) add_conjuncts(operand, conjuncts);
  } else if (!condition->is_literal() || condition->number == 0) {
    conjuncts.push_back(condition);
  }
}

Kernel action_kernel(Unit& unit, const ir::Action& action) { return ActionWriter(unit, action).write(); }

Kernel predicate_kernel(Unit& unit, const ir::Predicate& predicate) {
  using Scope = PredicateInfo::Scope;
  Kernel kernel{declare_kernel(unit)};
  Emitter emit(unit, kernel.function);
  Code& code = emit.code();
  const auto argument = [&](unsigned index) { return kernel.function->getArg(index); };
  const auto enter_case = [&](llvm::Value* index) {
    llvm::Value* source = index;
    Emitter::Context context;
    if (predicate.scope != Scope::State) {
      llvm::Value* origin = code.CreateAlignedLoad(code.getInt64Ty(), code.word_at(argument(4), index),
                                                   llvm::Align(alignof(TransitionSource)));
      source = code.CreateAnd(origin, UINT32_MAX);
      context.step = code.CreateLShr(origin, 32);
    }
    context.state = context.state_before = row(code, argument(1), source, unit.signature().words());
    if (predicate.scope == Scope::Transition) {
      llvm::Value* results = code.CreateLoad(code.getPtrTy(), code.field(offsetof(Runtime, results)));
      context.state = row(code, argument(3), index, unit.signature().words());
      context.result = row(code, results, index, unit.signature().result_words);
    }
    emit.set_context(context);
  };
  llvm::Value* answered = code.cell(code.word(0));
  const auto answer_in_vectors = [&] {
    constexpr size_t largest_vector_predicate = 1500;
    const Node& body = *predicate.function->body;
    if (unit.tier() != Tier::Optimised || predicate.scope != Scope::State || body.op != Op::Return ||
        straight_line_size(body[0]) > largest_vector_predicate)
      return false;
    auto condition = VectorCondition::prepare(emit, body.args, argument(1), argument(2), unit.signature().words());
    if (!condition) return false;
    kernel.can_fail = condition->can_fail();
    condition->write_truths(byte_at(code, argument(5), code.get(answered)));
    increase(code, answered, argument(2));
    return true;
  };
  for_each_argument_list(emit, *predicate.function, nullptr, [&](llvm::Value*) {
    if (answer_in_vectors()) return;
    code.repeat(code.word(0), argument(2), [&](llvm::Value* index) {
      enter_case(index);
      llvm::Value* out = byte_at(code, argument(5), code.CreateAdd(code.get(answered), index));
      const auto answer = [&] {
        const Place truth = code.zeroed(1);
        emit.run_body(*predicate.function, truth);
        code.CreateStore(code.CreateTrunc(code.get(truth.base), code.getInt8Ty()), out);
      };
      kernel.can_fail = guarded(code, code.block(), answer, [&] {
        code.CreateStore(code.getInt8(static_cast<uint8_t>(Truth::Error)), out);
        code.CreateStore(code.word(0), code.field(offsetof(Runtime, stack_bytes)));
      });
    });
    increase(code, answered, argument(2));
  });
  code.CreateRet(code.word(0));
  kernel.cost = emit.checked_cost(predicate.function->span);
  return kernel;
}

Kernel value_kernel(Unit& unit, std::span<const ir::Function* const> functions) {
  llvm::Type* pointer = unit.pointer_type();
  llvm::Function* kernel = unit.declare({pointer, pointer, pointer});
  Emitter emit(unit, kernel);
  Code& code = emit.code();
  llvm::Value* state = kernel->getArg(1);
  emit.set_context({state, state, code.get(code.field(offsetof(Runtime, first_step))), state});
  code.on_failure = code.block();
  Place out{kernel->getArg(2)};
  for (const ir::Function* function : functions) {
    const uint64_t bits = words_for(function->result->bits) * 64;
    code.copy(out, emit.call(*function, nullptr), bits);
    out = out + bits;
  }
  code.CreateRet(code.word(0));
  code.SetInsertPoint(code.on_failure);
  code.CreateRet(code.word(1));
  return {kernel};
}

}  // namespace vervet::codegen
