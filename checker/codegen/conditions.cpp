// Truth values. A branch on state is hard to predict, so optimised code evaluates a small condition whole where no
// part of it can fail, and short-circuits otherwise.
#include <utility>

#include "codegen/emitter.hpp"

namespace vervet::codegen {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;

namespace {

constexpr size_t largest_eager_condition = 400;

bool is_junction(Op op) { return op == Op::And || op == Op::Or || op == Op::Implies; }

bool needs_no_branch(const Node& node) {
  if (is_arithmetic(node.op) || is_junction(node.op)) return true;
  if (is_comparison(node.op) || node.op == Op::Length || node.op == Op::Subset) return node[0].type->bits <= 64;
  switch (node.op) {
    case Op::Convert: return is_plain(*node.type) && is_plain(*node[0].type);
    case Op::Contains: return node[1].type->packs_as_rank() || node[1].op == Op::Make;
    case Op::Make:
      return node.type->is(Kind::Record) && std::ranges::all_of(node.type->parts, &ir::Type::packs_as_rank) &&
             node.type->bits <= 64;
    case Op::Choose:
      return node.type->is_scalar() || (node.type->bits <= 64 && node[1].is_literal() && node[2].is_literal());
    case Op::ForType: return node.variable->type->packs_as_rank();
    case Op::If: return node[2].op == Op::Block;
    case Op::Block: return node.args.empty();
    case Op::All:
    case Op::Any:
    case Op::Yield:
    case Op::Literal:
    case Op::Read:
    case Op::Index:
    case Op::Field:
    case Op::Not:
    case Op::Abs:
    case Op::IsMember:
    case Op::Occupied:
    case Op::Old:
    case Op::Took: return true;
    default: return false;
  }
}

}  // namespace

size_t straight_line_size(const Node& node) {
  constexpr size_t largest_counted = 10'000;
  size_t size = needs_no_branch(node) ? 1 : SIZE_MAX;
  for (const Node* argument : node.args) {
    if (size > largest_counted) return SIZE_MAX;
    size = ir::saturating_add(size, straight_line_size(*argument));
  }
  return node.op == Op::ForType ? ir::saturating_multiply(size, node.variable->type->count) : size;
}

llvm::Value* Emitter::short_circuit(Op op, uint64_t count, llvm::function_ref<llvm::Value*(uint64_t)> truth_of) {
  llvm::Value* const neutral = code.getInt1(op == Op::And);
  llvm::Value* const reached = code.speculation->reached;
  llvm::Value* result = neutral;
  for (uint64_t i = 0; i < count; ++i) {
    llvm::Value* truth = truth_of(i);
    if (truth == neutral) continue;
    if (llvm::isa<llvm::ConstantInt>(truth)) {
      result = truth;
      break;
    }
    result = result == neutral ? truth : op == Op::And ? code.CreateAnd(result, truth) : code.CreateOr(result, truth);
    llvm::Value* goes_on = op == Op::And ? result : code.CreateNot(result);
    code.speculation->reached = reached != nullptr ? code.CreateAnd(reached, goes_on) : goes_on;
  }
  code.speculation->reached = reached;
  return result;
}

llvm::Value* Emitter::eager_junction(Op op, std::span<const Node* const> operands) {
  return short_circuit(op, operands.size(), [&](uint64_t i) {
    llvm::Value* truth = condition(*operands[i]);
    return op == Op::Implies && i == 0 ? code.CreateNot(truth) : truth;
  });
}

/// What the statement yields, joined with And or Or.
llvm::Value* Emitter::eager_search(Op op, const Node& statement) {
  if (statement.op == Op::Yield) return condition(statement[0]);
  if (statement.op == Op::If) {
    return short_circuit(op == Op::And ? Op::Or : Op::And, 2, [&](uint64_t i) {
      if (i == 1) return eager_search(op, statement[1]);
      llvm::Value* is_wanted = condition(statement[0]);
      return op == Op::And ? code.CreateNot(is_wanted) : is_wanted;
    });
  }
  if (statement.op == Op::Block) return code.getInt1(op == Op::And);
  const uint64_t count = statement.variable->type->count;
  return short_circuit(op, count, [&](uint64_t i) {
    bind_rank(*statement.variable, code.word(statement.number != 0 ? count - 1 - i : i));
    return eager_search(op, statement[0]);
  });
}

std::pair<llvm::Value*, llvm::Value*> Emitter::speculate(std::span<const Node* const> conjuncts) {
  Code::Speculation speculation;
  code.speculation = &speculation;
  llvm::Value* truth = eager_junction(Op::And, conjuncts);
  code.speculation = nullptr;
  return {truth, speculation.doubt};
}

llvm::Value* Emitter::without_branches(const Node& node) {
  if (code.speculation != nullptr) return eager_junction(node.op, node.args);
  if (code.tier() != Tier::Optimised || straight_line_size(node) > largest_eager_condition) return nullptr;
  llvm::BasicBlock* block = code.GetInsertBlock();
  const llvm::Instruction* last_kept = block->empty() ? nullptr : &block->back();
  const Node* whole = &node;
  const auto [truth, doubt] = speculate({&whole, 1});
  if (doubt == nullptr) return truth;
  while (!block->empty() && &block->back() != last_kept && !llvm::isa<llvm::AllocaInst>(block->back()))
    block->back().eraseFromParent();
  return nullptr;
}

void Emitter::require(const Node& node, bool expected, llvm::BasicBlock* otherwise) {
  if (node.op == Op::Not) {
    require(node[0], !expected, otherwise);
    return;
  }
  if (llvm::Value* truth = is_junction(node.op) ? without_branches(node) : condition(node)) {
    code.leave_if(expected ? code.CreateNot(truth) : truth, otherwise);
    return;
  }
  // An operand that differs from `neutral` decides the whole.
  const bool neutral = node.op == Op::And;
  llvm::BasicBlock* decided = neutral == expected ? otherwise : code.block();
  for (size_t i = 0; i < node.args.size(); ++i)
    require(node[i], neutral || (node.op == Op::Implies && i == 0), decided);
  if (decided == otherwise) return;
  code.CreateBr(otherwise);
  decided->moveAfter(code.GetInsertBlock());
  code.SetInsertPoint(decided);
}

llvm::Value* Emitter::condition(const Node& node) {
  if (is_comparison(node.op)) return compare(node);
  if (is_reduction(node.op) && code.speculation != nullptr)
    return eager_search(node.op == Op::All ? Op::And : Op::Or, node[0]);
  if (is_junction(node.op)) {
    if (llvm::Value* truth = without_branches(node)) return truth;
    llvm::Value* result = code.cell(code.word(0));
    llvm::BasicBlock* done = code.block();
    require(node, true, done);
    code.CreateStore(code.word(1), result);
    code.enter(done);
    return code.CreateIsNotNull(code.get(result));
  }
  const auto lies_in = [&](llvm::Value* number, uint64_t first, uint64_t count) {
    return code.CreateICmpULT(code.plus(number, -first), code.word(count));
  };
  switch (node.op) {
    case Op::Not: return code.CreateNot(condition(node[0]));
    case Op::Contains: return contains(node);
    case Op::Convert: {
      if (!node[0].type->is_dense_optional()) return code.CreateIsNotNull(value(node).value);
      llvm::Value* packed = value(node[0]).value;
      code.check(code.CreateIsNotNull(packed), node, Failure::Missing);
      return code.CreateICmpUGT(packed, code.word(1));
    }
    case Op::Subset: {
      const Node rest{.op = Op::Difference, .type = node[0].type, .args = node.args};
      return code.CreateNot(code.differ(combine_sets(rest), code.zeroed(rest.type->bits), rest.type->bits));
    }
    case Op::IsMember: {
      const auto member = static_cast<size_t>(node.number);
      return lies_in(value(node[0]).value, node[0].type->offsets[member], node[0].type->parts[member]->count);
    }
    case Op::Occupied: {
      const Place whole = place(node[0]);
      return code.CreateIsNotNull(code.load(code.advance(whole, position(node, whole), node[0].type->stride()), 1));
    }
    case Op::Trial: return trial(node);
    case Op::Took: return lies_in(step.number, steps_of(node.number).begin, steps_of(node.number).size());
    default: return code.CreateIsNotNull(value(node).value);
  }
}

llvm::Value* Emitter::compare(const Node& node) {
  const ir::Type& left_type = *node[0].type;
  const ir::Type& right_type = *node[1].type;
  const auto as_asked = [&](llvm::Value* same) { return node.op == Op::Equal ? same : code.CreateNot(same); };
  if (left_type.bits > 64) {
    const Place left = operand(node, 0);
    return as_asked(code.CreateNot(code.differ(left, operand(node, 1), left_type.bits)));
  }
  // A field that must be present is compared with a constant as it is packed.
  if (node.op <= Op::NotEqual && node[0].op == Op::Convert && node[0][0].type->is_dense_optional() &&
      node[0][0].type->element == &left_type && node[1].is_literal() && right_type.is_scalar() &&
      left_type.values.contains(node[1].number)) {
    llvm::Value* packed = value(node[0][0]).value;
    code.check(code.CreateIsNotNull(packed), node[0], Failure::Missing);
    return as_asked(code.CreateICmpEQ(packed, code.plus(code.encode(value(node[1]), left_type), 1)));
  }
  Scalar left = value(node[0]);
  Scalar right = value(node[1]);
  if (left_type.is_scalar() != right_type.is_scalar()) {
    if (left_type.is_scalar()) std::swap(left, right);
    const ir::Type& element = *(left_type.is_scalar() ? right_type : left_type).element;
    llvm::Value* same = code.CreateICmpEQ(left.value, code.plus(code.encode(right, element), 1));
    return as_asked(element.values.contains(right.bounds) ? same
                                                          : code.CreateAnd(same, code.CreateIsNotNull(left.value)));
  }
  // An unsigned comparison lets LLVM test a field where it lies in its word.
  const bool is_unsigned = left.bounds.low >= 0 && right.bounds.low >= 0;
  using Compare = llvm::CmpInst;
  constexpr std::array predicates{Compare::ICMP_EQ,  Compare::ICMP_NE,  Compare::ICMP_SLT,
                                  Compare::ICMP_SLE, Compare::ICMP_SGT, Compare::ICMP_SGE};
  const Compare::Predicate predicate = predicates[static_cast<size_t>(node.op) - static_cast<size_t>(Op::Equal)];
  return code.CreateICmp(is_unsigned ? llvm::ICmpInst::getUnsignedPredicate(predicate) : predicate, left.value,
                         right.value);
}

llvm::Value* Emitter::contains(const Node& node) {
  const ir::Type& set = *node[0].type;
  const Place whole = operand(node, 0);
  if (!set.element->is(Kind::Integer))
    return code.CreateIsNotNull(code.load(bit_of(code, set, whole, place(node[1])), 1));
  const Scalar sought = value(node[1]);
  llvm::Value* rank = code.encode(sought, *set.element);
  llvm::Value* fits =
      set.element->values.contains(sought.bounds) ? code.getTrue() : code.CreateICmpULT(rank, code.word(set.bits));
  const Scalar safe_rank{code.CreateSelect(fits, rank, code.word(0)), {0, static_cast<int64_t>(set.bits) - 1}};
  return code.CreateAnd(code.CreateIsNotNull(code.load(code.advance(whole, safe_rank, 1), 1)), fits);
}

}  // namespace vervet::codegen
