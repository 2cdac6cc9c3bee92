// Statements, and the reductions that are built from them.
#include <cstddef>
#include <utility>

#include "codegen/emitter.hpp"
#include "ir/limits.hpp"

namespace vervet::codegen {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;
using Storage = ir::Variable::Storage;

namespace {

/// The nodes of a tree once its loops over types are written out.
uint64_t unrolled_size(const Node& node) {
  uint64_t size = 1;
  for (const Node* argument : node.args) size = ir::saturating_add(size, unrolled_size(*argument));
  return node.op == Op::ForType ? ir::saturating_multiply(size, node.variable->type->count) : size;
}

}  // namespace

void Emitter::bind(const ir::Variable& variable, Scalar value) {
  if (variable.storage == Storage::Mutable) {
    locals_[&variable] = {.place = {code.cell(code.encode(value, *variable.type))}};
  } else {
    locals_[&variable] = {.value = value};
  }
}

void Emitter::bind(const ir::Variable& variable, Place value) {
  if (variable.type->bits <= 64 && variable.storage != Storage::Reference) {
    bind(variable, code.load(value, *variable.type));
  } else {
    locals_[&variable] = {.place = value};
  }
}

void Emitter::bind_rank(const ir::Variable& variable, llvm::Value* rank) {
  if (variable.type->packs_as_rank()) {
    bind(variable, code.decode(rank, *variable.type));
    return;
  }
  const Place value = code.zeroed(variable.type->bits);
  store_at_rank(code, *variable.type, rank, value);
  bind(variable, value);
}

void Emitter::bind_arguments(const std::vector<const ir::Variable*>& parameters, llvm::Value* list) {
  for (size_t i = parameters.size(); i-- > 0;) {
    llvm::Value* count = code.word(parameters[i]->type->count);
    bind_rank(*parameters[i], i == 0 ? list : code.CreateURem(list, count));
    if (i > 0) list = code.CreateUDiv(list, count);
  }
}

void Emitter::run_body(const ir::Function& function, Place result) {
  result_ = result;
  after_body_ = code.block();
  run(*function.body);
  if (function.result != nullptr && function.body->op != Op::Return) {
    code.check(code.getFalse(), function.ending, Failure::NoResult);
  }
  code.enter(after_body_);
}

void Emitter::run(const Node& statement) {
  ++work;
  if (is_loop(statement.op)) return loop(statement);
  switch (statement.op) {
    case Op::Block:
      for (const Node* part : statement.args) run(*part);
      return;
    case Op::Let: return let(statement);
    case Op::Assign: return assign(statement);
    case Op::If: return branch(statement);
    case Op::Break: return code.leave(after_loop_);
    case Op::Return:
      if (!statement.args.empty()) store(statement[0], result_);
      return code.leave(after_body_);
    case Op::Yield: return yield(statement[0]);
    case Op::Assert: return code.check(condition(statement[0]), statement, Failure::Assertion);
    case Op::Assume: {
      llvm::Value* holds = condition(statement[0]);
      if (statement.number == ir::Imposed) return code.check(holds, statement, Failure::Assertion);
      return code.when(code.CreateNot(holds), [&] {
        code.CreateStore(code.word(discarded_but_counted), code.field(offsetof(Runtime, discarded)));
        code.leave(code.on_failure);
      });
    }
    case Op::Push: {
      const Place whole = place(statement[0]);
      return add_element(code, statement, *statement[0].type, whole, place(statement[1]));
    }
    case Op::Remove: {
      const Place whole = place(statement[0]);
      return remove_element(code, *statement[0].type, whole, position(statement, whole));
    }
    case Op::Sort: {
      const Place whole = place(statement[0]);
      return code.call_back(sort_multiset, {whole.base, code.bit_offset(whole), code.address_of(statement[0].type)});
    }
    case Op::Discard:
      code.CreateStore(code.constant(statement.number + 1).value, code.field(offsetof(Runtime, discarded)));
      return code.leave(code.on_failure);
    case Op::Mark:
      return code.when(condition(statement[0]), [&] {
        llvm::Value* sought = code.field(offsetof(Runtime, sought_goal));
        llvm::Value* waiting = code.get(sought);
        llvm::Value* is_sought = code.CreateICmpEQ(waiting, code.constant(statement.number + 1).value);
        code.CreateStore(code.CreateSelect(is_sought, code.word(0), waiting), sought);
        if (code.tier() == Tier::Diagnostic)
          code.call_back(record_mark, {code.runtime(), code.constant(statement.number).value});
      });
    case Op::Note:
      return code.call_back(record_note, {code.runtime(), code.address_of(&statement), snapshot(statement[0]).base});
    default: place(statement);
  }
}

llvm::Value* Emitter::trial(const Node& node) {
  const uint64_t bits = unit_.signature.words() * 64;
  const Place scratch = code.temporary(bits);
  code.copy(scratch, {state}, bits);
  llvm::Value* const real_state = std::exchange(state, scratch.base);
  llvm::BasicBlock* const outer_failure = std::exchange(code.on_failure, code.block());
  llvm::Value* sought = code.field(offsetof(Runtime, sought_goal));
  code.CreateStore(code.constant(node.number + 1).value, sought);
  run(node[0]);
  code.enter(std::exchange(code.on_failure, outer_failure));
  code.CreateStore(code.word(0), code.field(offsetof(Runtime, stack_bytes)));
  state = real_state;
  return code.CreateIsNull(code.get(sought));
}

void Emitter::let(const Node& node) {
  const ir::Variable& variable = *node.variable;
  if (variable.storage == Storage::Reference) {
    bind(variable, place(node[0]));
  } else if (variable.type->bits <= 64) {
    bind(variable, value(node[0]));
  } else {
    bind(variable, snapshot(node[0]));
  }
}

void Emitter::assign(const Node& node) {
  const Place target = place(node[0]);
  const Node& source = node[1];
  const bool changes_one_element = (source.op == Op::Union || source.op == Op::Difference) &&
                                   source.args[0] == node.args[0] && source[1].op == Op::Make &&
                                   source[1].args.size() == 1 && !source.has_effects;
  if (changes_one_element) {
    code.store(bit_of(code, *source.type, target, place(source[1][0])), 1, code.word(source.op == Op::Union ? 1 : 0));
  } else {
    store(source, target);
  }
}

void Emitter::branch(const Node& node) {
  const bool has_else = node[2].op != Op::Block || !node[2].args.empty();
  llvm::BasicBlock* done = code.block();
  llvm::BasicBlock* otherwise = has_else ? code.block() : done;
  require(node[0], true, otherwise);
  run(node[1]);
  if (has_else) {
    code.CreateBr(done);
    otherwise->moveAfter(code.GetInsertBlock());
    code.SetInsertPoint(otherwise);
    run(node[2]);
  }
  code.enter(done);
}

void Emitter::loop(const Node& node) {
  llvm::BasicBlock* outer = std::exchange(after_loop_, code.block());
  if (node.op == Op::ForType) {
    for_type(node);
  } else if (node.op == Op::ForRange) {
    for_range(node);
  } else if (node.op == Op::While) {
    loop_while(node);
  } else {
    const ir::Type& type = *node[0].type;
    for_each_element(code, type, snapshot(node[0]), node.number != 0, [&](Place element) {
      bind(*node.variable, element);
      round(node[1], type.is(Kind::Set) ? type.bits : type.length);
    });
  }
  code.enter(std::exchange(after_loop_, outer));
}

/// One round of a loop. A loop that may run long looks at the stop flag.
void Emitter::round(const Node& body, uint64_t most_rounds) {
  const uint64_t before = std::exchange(work, 0);
  run(body);
  const uint64_t all_rounds = ir::saturating_multiply(work, most_rounds);
  if (all_rounds > work_between_polls) code.poll_stop_flag(body);
  work = before + std::min(all_rounds, work_between_polls);
}

void Emitter::for_type(const Node& node) {
  constexpr uint64_t largest_unrolled = 300;
  const uint64_t count = node.variable->type->count;
  const auto visit = [&](llvm::Value* index, uint64_t rounds) {
    bind_rank(*node.variable, node.number != 0 ? code.CreateSub(code.word(count - 1), index) : index);
    round(node[0], rounds);
  };
  if (code.tier() == Tier::Optimised && unrolled_size(node) <= largest_unrolled) {
    for (uint64_t index = 0; index < count; ++index) visit(code.word(index), 1);
  } else {
    code.repeat(code.word(0), code.word(count), [&](llvm::Value* index) { visit(index, count); });
  }
}

void Emitter::for_range(const Node& node) {
  const Scalar first = value(node[0]);
  const Scalar last = value(node[1]);
  const Scalar stride = value(node[2]);
  code.check(code.CreateIsNotNull(stride.value), node, Failure::ZeroStep);
  llvm::Value* downwards = code.CreateIsNeg(stride.value);
  const auto by_direction = [&](llvm::Value* down, llvm::Value* up) {
    return stride.bounds.low >= 0 ? up : stride.bounds.high < 0 ? down : code.CreateSelect(downwards, down, up);
  };
  code.leave_if(code.CreateICmpSGT(by_direction(last.value, first.value), by_direction(first.value, last.value)),
                after_loop_);
  llvm::Value* current = code.cell(first.value);
  llvm::BasicBlock* head = code.block();
  code.enter(head);
  const Scalar index{code.get(current), first.bounds.hull(last.bounds)};
  bind(*node.variable, index);
  round(node[3], ir::saturating_add(index.bounds.span(), 1));
  // Comparing distances keeps the last step from overflowing.
  llvm::Value* distance = code.CreateSub(by_direction(index.value, last.value), by_direction(last.value, index.value));
  code.leave_if(code.CreateICmpULT(distance, by_direction(code.CreateNeg(stride.value), stride.value)), after_loop_);
  code.CreateStore(code.CreateAdd(index.value, stride.value), current);
  code.leave(head);
}

void Emitter::loop_while(const Node& node) {
  llvm::Value* rounds = code.cell(code.word(0));
  llvm::BasicBlock* head = code.block();
  code.enter(head);
  require(node[0], true, after_loop_);
  llvm::Value* done = code.get(rounds);
  code.check(code.CreateICmpULT(done, code.word(ir::limits::while_rounds)), node, Failure::EndlessWhile);
  code.CreateStore(code.plus(done, 1), rounds);
  round(node[1], ir::limits::while_rounds);
  code.leave(head);
}

Place Emitter::reduce(const Node& node) {
  const bool is_extreme = node.op == Op::Least || node.op == Op::Greatest;
  const Place total = node.op == Op::All ? Place{code.cell(code.word(1))} : code.zeroed(node.type->bits);
  const Reduction outer =
      std::exchange(reduction_, {&node, total, is_extreme ? code.cell(code.word(0)) : nullptr, code.block()});
  run(node[0]);
  code.enter(reduction_.done);
  if (is_extreme) code.check(code.CreateIsNotNull(code.get(reduction_.seen_any)), node, Failure::NoValues);
  reduction_ = outer;
  return total;
}

void Emitter::yield(const Node& yielded) {
  const auto [whole, total, seen_any, done] = reduction_;
  const ir::Type& type = *whole->type;
  if (whole->op == Op::All || whole->op == Op::Any) {
    llvm::BasicBlock* undecided = code.block();
    require(yielded, whole->op == Op::Any, undecided);
    code.CreateStore(code.word(whole->op == Op::Any ? 1 : 0), total.base);
    code.CreateBr(done);
    code.SetInsertPoint(undecided);
  } else if (whole->op == Op::Collect) {
    add_element(code, *whole, type, total, place(yielded));
  } else if (whole->op == Op::Sum) {
    const Scalar addend = value(yielded);
    // No run is long enough to overflow by counting.
    const ir::Interval so_far =
        ir::Interval{0, 1}.contains(addend.bounds) ? ir::Interval{0, INT64_MAX - 1} : ir::Interval{};
    code.CreateStore(calculate(code, *whole, Op::Add, {code.get(total.base), so_far}, addend).value, total.base);
  } else {
    const Scalar next = value(yielded);
    const Scalar best =
        calculate(code, *whole, whole->op == Op::Least ? Op::Minimum : Op::Maximum, code.load(total, type), next);
    code.store(total, type, {code.CreateSelect(code.CreateIsNotNull(code.get(seen_any)), best.value, next.value)});
    code.CreateStore(code.word(1), seen_any);
  }
}

}  // namespace vervet::codegen
