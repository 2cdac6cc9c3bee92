// Statements, and the reductions that are built from them.
#include <cstddef>
#include <utility>

#include "codegen/emitter.hpp"
#include "ir/choices.hpp"
#include "ir/limits.hpp"
#include "system/argument_table.hpp"

namespace vervet::codegen {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;
using Storage = ir::Variable::Storage;

namespace {

/// The nodes of a tree once its loops over types are unrolled.
uint64_t unrolled_size(const Node& node) {
  uint64_t size = 1;
  for (const Node* argument : node.args) size = ir::saturating_add(size, unrolled_size(*argument));
  return node.op == Op::ForType ? ir::saturating_multiply(size, node.variable->type->count) : size;
}

}  // namespace

void Emitter::bind(const ir::Variable& variable, Scalar value) {
  if (variable.storage == Storage::Mutable) {
    locals_[&variable] = {.location = {{code_.cell(code_.encode(value, *variable.type))}}};
  } else {
    locals_[&variable] = {.value = value};
  }
}

void Emitter::bind(const ir::Variable& variable, Place value) {
  if (variable.type->bits <= 64 && variable.storage != Storage::Reference) {
    bind(variable, code_.load(value, *variable.type));
  } else {
    locals_[&variable] = {.location = {value}};
  }
}

void Emitter::bind_rank(const ir::Variable& variable, llvm::Value* rank) {
  if (variable.type->packs_as_rank()) {
    bind(variable, code_.decode(rank, *variable.type));
    return;
  }
  const Place value = code_.zeroed(variable.type->bits);
  store_at_rank(code_, *variable.type, rank, value);
  bind(variable, value);
}

void Emitter::bind_arguments(const std::vector<const ir::Variable*>& parameters, llvm::Value* list) {
  for (size_t i = parameters.size(); i-- > 0;) {
    llvm::Value* count = code_.word(parameters[i]->type->count);
    bind_rank(*parameters[i], i == 0 ? list : code_.CreateURem(list, count));
    if (i > 0) list = code_.CreateUDiv(list, count);
  }
}

Place Emitter::interned_list(const ir::Action& action, llvm::Value* step) {
  const ArgumentTable& table = *action.interned;
  llvm::Value* list = code_.CreateUDiv(step, code_.word(count_outcomes(*action.effect)));
  llvm::Value* row = code_.CreateAnd(code_.plus(list, 1), table.capacity() - 1);
  llvm::Value* rows = code_.CreateLoad(code_.getPtrTy(), code_.address_of(table.address_of_rows()));
  return {code_.word_at(rows, code_.times(row, table.row_words()))};
}

void Emitter::bind_interned_arguments(const ir::Action& action, llvm::Value* step) {
  const ArgumentTable& table = *action.interned;
  const Place list = interned_list(action, step);
  for (size_t i = 0; i < action.effect->parameters.size(); ++i) {
    const ir::Variable& parameter = *action.effect->parameters[i];
    bind_rank(parameter, parameter.is_choice ? code_.CreateURem(step, code_.word(parameter.type->count))
                                             : code_.load(list + table.offset(i), table.width(i)));
  }
}

void Emitter::run_body(const ir::Function& function, Place result) {
  result_ = result;
  const auto run = [&] {
    after_body_ = code_.block();
    emit(*function.body);
    if (function.result != nullptr && function.body->op != Op::Return) {
      code_.check(code_.getFalse(), function.ending, Failure::NoResult);
    }
    code_.enter(after_body_);
  };
  if (const ir::Variable* choice = choice_of(function)) return with_choice(*choice, run);
  run();
}

void Emitter::leave_body(const Node& node) {
  if (!node.args.empty()) store(node[0], result_);
  code_.leave(after_body_);
}

void Emitter::cancel(uint64_t how) {
  code_.CreateStore(code_.word(how), code_.field(offsetof(Runtime, discarded)));
  code_.leave(code_.on_failure);
}

void Emitter::assume(const Node& node) {
  llvm::Value* holds = condition(node[0]);
  if (node.number == ir::imposed_assumption) return code_.check(holds, node, Failure::Assertion);
  code_.when(code_.CreateNot(holds), [&] { cancel(cut_by_assumption + static_cast<uint64_t>(node.number)); });
}

void Emitter::mark(const Node& node) {
  code_.when(condition(node[0]), [&] {
    llvm::Value* sought = code_.field(offsetof(Runtime, sought_goal));
    llvm::Value* waiting = code_.get(sought);
    llvm::Value* is_sought = code_.CreateICmpEQ(waiting, code_.constant(node.number + 1).value);
    code_.CreateStore(code_.CreateSelect(is_sought, code_.word(0), waiting), sought);
    if (code_.tier() == Tier::Diagnostic)
      code_.call_back(record_mark, {code_.runtime(), code_.constant(node.number).value});
  });
}

void Emitter::note(const Node& node) {
  code_.call_back(record_note, {code_.runtime(), code_.address_of(&node), snapshot(node[0]).base});
}

void Emitter::block(const Node& node) {
  for (const Node* statement : node.args) emit(*statement);
}

void Emitter::let(const Node& node) {
  const ir::Variable& variable = *node.variable;
  if (variable.storage == Storage::Reference) {
    Location referent = locate(node[0]);
    locals_[&variable] = {.location = std::move(referent)};
  } else if (variable.type->bits <= 64) {
    bind(variable, value(node[0]));
  } else {
    bind(variable, snapshot(node[0]));
  }
}

void Emitter::branch(const Node& node) {
  const bool has_else = node[2].op != Op::Block || !node[2].args.empty();
  llvm::BasicBlock* done = code_.block();
  llvm::BasicBlock* otherwise = has_else ? code_.block() : done;
  require(node[0], true, otherwise);
  emit(node[1]);
  if (has_else) {
    code_.CreateBr(done);
    otherwise->moveAfter(code_.GetInsertBlock());
    code_.SetInsertPoint(otherwise);
    emit(node[2]);
  }
  code_.enter(done);
}

void Emitter::loop(const Node& node, void (Emitter::*write_rounds)(const Node&)) {
  llvm::BasicBlock* outer = std::exchange(after_loop_, code_.block());
  (this->*write_rounds)(node);
  code_.enter(std::exchange(after_loop_, outer));
}

void Emitter::round(const Node& body, uint64_t most_rounds, Place result) {
  const uint64_t before = std::exchange(cost_.work, 0);
  const Emitted emitted = emit(body);
  if (result.base != nullptr) store(emitted, *body.type, result);
  const uint64_t all_rounds = ir::saturating_multiply(cost_.work, most_rounds);
  if (all_rounds > work_between_polls) code_.poll_stop_flag(body);
  cost_.work = before + std::min(all_rounds, work_between_polls);
}

void Emitter::for_each(const Node& node) {
  const ir::Type& type = *node[0].type;
  for_each_element(code_, type, snapshot(node[0]), node.number != 0, [&](Place element) {
    bind(*node.variable, element);
    round(node[1], type.most_elements());
  });
}

void Emitter::for_type(const Node& node) {
  constexpr uint64_t largest_unrolled = 300;
  const uint64_t count = node.variable->type->count;
  const auto visit = [&](llvm::Value* index, uint64_t rounds) {
    bind_rank(*node.variable, node.number != 0 ? code_.CreateSub(code_.word(count - 1), index) : index);
    round(node[0], rounds);
  };
  if (code_.tier() == Tier::Optimised && unrolled_size(node) <= largest_unrolled) {
    for (uint64_t index = 0; index < count; ++index) visit(code_.word(index), 1);
  } else {
    code_.repeat(code_.word(0), code_.word(count), [&](llvm::Value* index) { visit(index, count); });
  }
}

void Emitter::for_range(const Node& node) {
  const Scalar first = value(node[0]);
  const Scalar last = value(node[1]);
  const Scalar stride = value(node[2]);
  code_.check(code_.CreateIsNotNull(stride.value), node, Failure::ZeroStep);
  llvm::Value* downwards = code_.CreateIsNeg(stride.value);
  const auto by_direction = [&](llvm::Value* down, llvm::Value* up) {
    if (stride.bounds.low >= 0) return up;
    return stride.bounds.high < 0 ? down : code_.CreateSelect(downwards, down, up);
  };
  code_.leave_if(code_.CreateICmpSGT(by_direction(last.value, first.value), by_direction(first.value, last.value)),
                 after_loop_);
  llvm::Value* current = code_.cell(first.value);
  llvm::BasicBlock* head = code_.block();
  code_.enter(head);
  const Scalar index{code_.get(current), first.bounds.hull(last.bounds)};
  bind(*node.variable, index);
  round(node[3], ir::saturating_add(index.bounds.span(), 1));
  // Comparing distances keeps the last step from overflowing.
  llvm::Value* distance = code_.CreateSub(by_direction(index.value, last.value), by_direction(last.value, index.value));
  code_.leave_if(code_.CreateICmpULT(distance, by_direction(code_.CreateNeg(stride.value), stride.value)), after_loop_);
  code_.CreateStore(code_.CreateAdd(index.value, stride.value), current);
  code_.leave(head);
}

void Emitter::loop_while(const Node& node) {
  llvm::Value* rounds = code_.cell(code_.word(0));
  llvm::BasicBlock* head = code_.block();
  code_.enter(head);
  require(node[0], true, after_loop_);
  llvm::Value* done = code_.get(rounds);
  code_.check(code_.CreateICmpULT(done, code_.word(ir::limits::while_rounds)), node, Failure::EndlessWhile);
  code_.CreateStore(code_.plus(done, 1), rounds);
  round(node[1], ir::limits::while_rounds);
  code_.leave(head);
}

Emitter::Emitted Emitter::reduce(const Node& node) {
  if (code_.speculation != nullptr) return eager_search(node.op == Op::All ? Op::And : Op::Or, node[0]);
  const bool is_extreme = node.op == Op::Least || node.op == Op::Greatest;
  const Place total = node.op == Op::All ? Place{code_.cell(code_.word(1))} : code_.zeroed(node.type->bits);
  const Reduction outer =
      std::exchange(reduction_, {&node, total, is_extreme ? code_.cell(code_.word(0)) : nullptr, code_.block()});
  emit(node[0]);
  code_.enter(reduction_.done);
  if (is_extreme) code_.check(code_.CreateIsNotNull(code_.get(reduction_.seen_any)), node, Failure::NoValues);
  reduction_ = outer;
  return total;
}

void Emitter::yield(const Node& yielded) {
  const auto [whole, total, seen_any, done] = reduction_;
  const ir::Type& type = *whole->type;
  if (whole->op == Op::All || whole->op == Op::Any) {
    llvm::BasicBlock* undecided = code_.block();
    require(yielded, whole->op == Op::Any, undecided);
    code_.CreateStore(code_.word(whole->op == Op::Any ? 1 : 0), total.base);
    code_.CreateBr(done);
    code_.SetInsertPoint(undecided);
  } else if (whole->op == Op::Collect) {
    add_element(code_, *whole, type, total, place(yielded));
  } else if (whole->op == Op::Sum) {
    const Scalar addend = value(yielded);
    // No run is long enough to overflow by counting.
    const ir::Interval so_far =
        ir::Interval{0, 1}.contains(addend.bounds) ? ir::Interval{0, INT64_MAX - 1} : ir::Interval{};
    code_.CreateStore(calculate(code_, *whole, Op::Add, {code_.get(total.base), so_far}, addend).value, total.base);
  } else {
    const Scalar next = value(yielded);
    const Scalar best =
        calculate(code_, *whole, whole->op == Op::Least ? Op::Minimum : Op::Maximum, code_.load(total, type), next);
    code_.store(total, type, {code_.CreateSelect(code_.CreateIsNotNull(code_.get(seen_any)), best.value, next.value)});
    code_.CreateStore(code_.word(1), seen_any);
  }
}

}  // namespace vervet::codegen
