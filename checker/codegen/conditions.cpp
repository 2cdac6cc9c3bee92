// Truth values. A branch on state is hard to predict, so optimised code evaluates a small condition whole where no
// part of it can fail, and short-circuits otherwise.
#include <algorithm>
#include <array>
#include <utility>

#include "codegen/emitter.hpp"

namespace vervet::codegen {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;

namespace {

constexpr size_t largest_eager_condition = 400;

/// Whether the operation itself can be written as straight-line code_. It is safe to leave one out.
bool needs_no_branch(const Node& node) {
  const Op op = node.op;
  if (is_arithmetic(op) || is_junction(op)) return true;
  if (op == Op::Subset && node[0].type->is_sorted()) return false;
  if (is_comparison(op) || op == Op::Length || op == Op::Subset) return node[0].type->bits <= 64;
  if (op == Op::Payload) return node.type->bits <= 64;
  if (op == Op::LetIn) return node.variable->type->bits <= 64;
  if (op == Op::Convert) return is_plain(*node.type) && is_plain(*node[0].type);
  if (op == Op::Contains) return node[1].type->packs_as_rank() || node[1].op == Op::Make;
  if (op == Op::Make) {
    return node.type->is(Kind::Record) && std::ranges::all_of(node.type->parts, &ir::Type::packs_as_rank) &&
           node.type->bits <= 64;
  }
  if (op == Op::Choose)
    return node.type->is_scalar() || (node.type->bits <= 64 && node[1].is_literal() && node[2].is_literal());
  if (op == Op::ForType) return node.variable->type->packs_as_rank();
  if (op == Op::If) return node[2].op == Op::Block;
  if (op == Op::Block) return node.args.empty();
  constexpr std::array always{Op::All, Op::Any, Op::Yield,    Op::Literal,  Op::Read, Op::Index, Op::Field,
                              Op::Not, Op::Abs, Op::IsMember, Op::Occupied, Op::Old,  Op::Took};
  return std::ranges::count(always, op) > 0;
}

/// Whether this unwraps a dense optional, and the other node is a constant that it may hold.
bool compares_packed(const Node& unwrapping, const Node& constant) {
  return unwrapping.op == Op::Convert && unwrapping[0].type->is_dense_optional() &&
         unwrapping[0].type->element == unwrapping.type && constant.is_literal() && constant.type->is_scalar() &&
         unwrapping.type->values.contains(constant.number);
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
  llvm::Value* const neutral = code_.getInt1(op == Op::And);
  llvm::Value* const reached = code_.speculation->reached;
  llvm::Value* result = neutral;
  for (uint64_t i = 0; i < count; ++i) {
    llvm::Value* truth = truth_of(i);
    if (truth == neutral) continue;
    if (llvm::isa<llvm::ConstantInt>(truth)) {
      result = truth;
      break;
    }
    const auto join = op == Op::And ? llvm::Instruction::And : llvm::Instruction::Or;
    result = result == neutral ? truth : code_.CreateBinOp(join, result, truth);
    llvm::Value* goes_on = op == Op::And ? result : code_.CreateNot(result);
    code_.speculation->reached = reached != nullptr ? code_.CreateAnd(reached, goes_on) : goes_on;
  }
  code_.speculation->reached = reached;
  return result;
}

llvm::Value* Emitter::eager_junction(Op op, std::span<const Node* const> operands) {
  return short_circuit(op, operands.size(), [&](uint64_t i) {
    llvm::Value* truth = condition(*operands[i]);
    return op == Op::Implies && i == 0 ? code_.CreateNot(truth) : truth;
  });
}

/// What the statement yields, joined with And or Or.
llvm::Value* Emitter::eager_search(Op op, const Node& statement) {
  if (statement.op == Op::Yield) return condition(statement[0]);
  if (statement.op == Op::If) {
    return short_circuit(op == Op::And ? Op::Or : Op::And, 2, [&](uint64_t i) {
      if (i == 1) return eager_search(op, statement[1]);
      llvm::Value* is_wanted = condition(statement[0]);
      return op == Op::And ? code_.CreateNot(is_wanted) : is_wanted;
    });
  }
  if (statement.op == Op::Block) return code_.getInt1(op == Op::And);
  const uint64_t count = statement.variable->type->count;
  return short_circuit(op, count, [&](uint64_t i) {
    bind_rank(*statement.variable, code_.word(statement.number != 0 ? count - 1 - i : i));
    return eager_search(op, statement[0]);
  });
}

Emitter::Speculated Emitter::speculate(std::span<const Node* const> conjuncts) {
  Code::Speculation speculation;
  code_.speculation = &speculation;
  llvm::Value* truth = eager_junction(Op::And, conjuncts);
  code_.speculation = nullptr;
  return {truth, speculation.deferred_failure};
}

llvm::Value* Emitter::without_branches(const Node& node) {
  if (code_.speculation != nullptr) return eager_junction(node.op, node.args);
  if (code_.tier() != Tier::Optimised || straight_line_size(node) > largest_eager_condition) return nullptr;
  llvm::BasicBlock* block = code_.GetInsertBlock();
  const llvm::Instruction* last_kept = block->empty() ? nullptr : &block->back();
  const Node* whole = &node;
  const auto [truth, failed] = speculate({&whole, 1});
  if (failed == nullptr) return truth;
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
    code_.leave_if(expected ? code_.CreateNot(truth) : truth, otherwise);
    return;
  }
  // An operand that differs from `neutral` decides the whole.
  const bool neutral = node.op == Op::And;
  llvm::BasicBlock* decided = neutral == expected ? otherwise : code_.block();
  for (size_t i = 0; i < node.args.size(); ++i)
    require(node[i], neutral || (node.op == Op::Implies && i == 0), decided);
  if (decided == otherwise) return;
  code_.CreateBr(otherwise);
  decided->moveAfter(code_.GetInsertBlock());
  code_.SetInsertPoint(decided);
}

llvm::Value* Emitter::junction(const Node& node) {
  if (llvm::Value* truth = without_branches(node)) return truth;
  llvm::Value* result = code_.cell(code_.word(0));
  llvm::BasicBlock* done = code_.block();
  require(node, true, done);
  code_.CreateStore(code_.word(1), result);
  code_.enter(done);
  return code_.CreateIsNotNull(code_.get(result));
}

llvm::Value* Emitter::present_code(const Node& conversion) {
  llvm::Value* packed = value(conversion[0]).value;
  code_.check(code_.CreateIsNotNull(packed), conversion, Failure::Missing);
  return packed;
}

llvm::Value* Emitter::equality(const Node& node) {
  const ir::Type& left_type = *node[0].type;
  const ir::Type& right_type = *node[1].type;
  const auto as_asked = [&](llvm::Value* same) { return node.op == Op::Equal ? same : code_.CreateNot(same); };
  if (left_type.bits > 64) {
    const Place left = left_operand(node);
    return as_asked(code_.CreateNot(code_.differ(left, place(node[1]), left_type.bits)));
  }
  if (compares_packed(node[0], node[1])) {
    llvm::Value* packed = present_code(node[0]);
    return as_asked(code_.CreateICmpEQ(packed, code_.plus(code_.encode(value(node[1]), left_type), 1)));
  }
  if (left_type.is_scalar() == right_type.is_scalar())
    return compare(node, node.op == Op::Equal ? llvm::CmpInst::ICMP_EQ : llvm::CmpInst::ICMP_NE);

  Scalar optional = value(node[0]);
  Scalar scalar = value(node[1]);
  if (left_type.is_scalar()) std::swap(optional, scalar);
  const ir::Type& element = *(left_type.is_scalar() ? right_type : left_type).element;
  llvm::Value* same = code_.CreateICmpEQ(optional.value, code_.plus(code_.encode(scalar, element), 1));
  // The number just below the element type would be packed like `none`.
  if (!element.values.contains(scalar.bounds)) same = code_.CreateAnd(same, code_.CreateIsNotNull(optional.value));
  return as_asked(same);
}

llvm::Value* Emitter::compare(const Node& node, llvm::CmpInst::Predicate predicate) {
  const Scalar left = value(node[0]);
  const Scalar right = value(node[1]);
  // An unsigned comparison lets LLVM test a field where it lies in its word.
  if (left.bounds.low >= 0 && right.bounds.low >= 0) predicate = llvm::ICmpInst::getUnsignedPredicate(predicate);
  return code_.CreateICmp(predicate, left.value, right.value);
}

llvm::Value* Emitter::subset(const Node& node) {
  const uint64_t bits = node[0].type->bits;
  const Place rest = combine_sets(node, Op::Difference);
  return code_.CreateNot(code_.differ(rest, code_.zeroed(bits), bits));
}

llvm::Value* Emitter::is_member(const Node& node) {
  const auto member = static_cast<size_t>(node.number);
  if (!node[0].type->is(Kind::Union)) return has_tag(emit(node[0]), *node[0].type, member);
  return code_.lies_in(value(node[0]).value, node[0].type->offsets[member], node[0].type->parts[member]->count);
}

llvm::Value* Emitter::contains(const Node& node) {
  const ir::Type& set = *node[0].type;
  const Place whole = left_operand(node);
  if (!set.element->is(Kind::Integer))
    return code_.CreateIsNotNull(code_.load(bit_of(code_, set, whole, place(node[1])), 1));
  const Scalar sought = value(node[1]);
  llvm::Value* rank = code_.encode(sought, *set.element);
  llvm::Value* fits =
      set.element->values.contains(sought.bounds) ? code_.getTrue() : code_.CreateICmpULT(rank, code_.word(set.bits));
  const Scalar safe_rank{code_.CreateSelect(fits, rank, code_.word(0)), {0, static_cast<int64_t>(set.bits) - 1}};
  return code_.CreateAnd(code_.CreateIsNotNull(code_.load(code_.advance(whole, safe_rank, 1), 1)), fits);
}

}  // namespace vervet::codegen
