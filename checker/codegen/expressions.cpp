// Expressions other than conditions and places.
#include <algorithm>
#include <cstddef>
#include <utility>

#include "codegen/emitter.hpp"
#include "codegen/sorted_lists.hpp"
#include "system/argument_table.hpp"

namespace vervet::codegen {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;

Emitter::Emitted Emitter::literal(const Node& node) {
  if (node.type->bits > 64) return unit_.constant(node.packed);
  return code_.constant(node.type->is_scalar() ? node.number : static_cast<int64_t>(node.packed[0]));
}

Emitter::Emitted Emitter::read(const Node& node) {
  const Scalar held = locals_.lookup(node.variable).value;
  return held.value != nullptr ? Emitted(held) : locate(node).place;
}

Emitter::Emitted Emitter::conversion(const Node& node) {
  const ir::Type& from = *node[0].type;
  if (is_plain(from) && is_plain(*node.type)) return convert_scalar(code_, node, from, value(node[0]), *node.type);
  if (unwraps_in_place(node)) return locate(node).place;
  const Place source = place(node[0]);
  const Place target = code_.zeroed(node.type->bits);
  convert(code_, node, from, source, *node.type, target);
  return target;
}

Scalar Emitter::arithmetic(const Node& node) {
  const Scalar left = value(node[0]);
  return calculate(code_, node, node.op, left, value(node[1]));
}

Scalar Emitter::absolute(const Node& node) {
  const Scalar operand = value(node[0]);
  const Scalar negated = calculate(code_, node, Op::Subtract, code_.constant(0), operand);
  const Scalar result = calculate(code_, node, Op::Maximum, operand, negated);
  return {result.value, result.bounds.within({0, INT64_MAX})};
}

Place Emitter::tabulate(const Node& node) {
  const ir::Type& type = *node.type;
  const Place whole = code_.zeroed(type.bits);
  code_.repeat(code_.word(0), code_.word(type.length), [&](llvm::Value* rank) {
    bind_rank(*node.variable, rank);
    round(node[0], type.length, element_of(code_, type, whole, {rank, positions_of(type)}));
  });
  return whole;
}

Place Emitter::make(const Node& node) {
  const ir::Type& type = *node.type;
  const Place whole = code_.zeroed(type.bits);
  if (type.is(Kind::List) && !type.is_sorted()) code_.store(whole, type.header_bits(), code_.word(node.args.size()));
  for (size_t i = 0; i < node.args.size(); ++i) {
    if (type.is_unordered()) {
      add_element(code_, node, type, whole, place(node[i]));
    } else {
      store(node[i], whole + (type.is(Kind::Record) ? type.offsets[i] : type.header_bits() + (i * type.stride())));
    }
  }
  return whole;
}

Place Emitter::combine_sets(const Node& node, Op op) {
  const uint64_t bits = node[0].type->bits;
  const Place left = left_operand(node);
  const Place right = place(node[1]);
  const Place result = code_.zeroed(op == Op::Union ? node.type->bits : bits);
  if (node[0].type->is_sorted()) {
    cost_.work += node[0].type->length + node[1].type->length;
    merge_members(code_, node, op, left, right, result);
    return result;
  }
  code_.for_each_chunk(bits, [&](Scalar index, uint64_t width) {
    llvm::Value* a = code_.load(code_.advance(left, index, 64), width);
    llvm::Value* b = code_.load(code_.advance(right, index, 64), width);
    if (op == Op::Difference) b = code_.CreateNot(b);
    code_.store(code_.advance(result, index, 64), width,
                op == Op::Union ? code_.CreateOr(a, b) : code_.CreateAnd(a, b));
  });
  return result;
}

Place Emitter::concatenate(const Node& node) {
  const ir::Type& type = *node.type;
  const Place result = code_.zeroed(type.bits);
  Scalar length = code_.constant(0);
  for (const Node* part : node.args) {
    const Place list = place(*part);
    code_.copy(element_of(code_, type, result, length), list + part->type->header_bits(),
               part->type->length * type.stride());
    length = calculate(code_, node, Op::Add, length, length_of(code_, *part->type, list));
  }
  code_.store(result, type.header_bits(), length.value);
  return result;
}

Scalar Emitter::choose_scalar(const Node& node) {
  if (node[1].is_literal() && node[2].is_literal()) {
    const Scalar then = value(node[1]);
    const Scalar otherwise = value(node[2]);
    return {code_.CreateSelect(condition(node[0]), then.value, otherwise.value), then.bounds.hull(otherwise.bounds)};
  }
  if (code_.speculation != nullptr) {
    llvm::Value* const is_first = condition(node[0]);
    if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(is_first)) return value(node[known->isOne() ? 1 : 2]);
    Scalar then;
    Scalar otherwise;
    code_.speculate_if(is_first, [&] { then = value(node[1]); });
    code_.speculate_if(code_.CreateNot(is_first), [&] { otherwise = value(node[2]); });
    return {code_.CreateSelect(is_first, then.value, otherwise.value), then.bounds.hull(otherwise.bounds)};
  }
  llvm::BasicBlock* second_arm = code_.block();
  llvm::BasicBlock* done = code_.block();
  require(node[0], true, second_arm);
  const Scalar then = value(node[1]);
  llvm::Value* chosen = code_.cell(then.value);
  code_.CreateBr(done);
  code_.SetInsertPoint(second_arm);
  const Scalar otherwise = value(node[2]);
  code_.CreateStore(otherwise.value, chosen);
  code_.enter(done);
  return {code_.get(chosen), then.bounds.hull(otherwise.bounds)};
}

Place Emitter::choose_wide(const Node& node) {
  const Place chosen = code_.zeroed(node.type->bits);
  llvm::BasicBlock* otherwise = code_.block();
  llvm::BasicBlock* done = code_.block();
  require(node[0], true, otherwise);
  store(node[1], chosen);
  code_.CreateBr(done);
  code_.SetInsertPoint(otherwise);
  store(node[2], chosen);
  code_.enter(done);
  return chosen;
}

Emitter::Emitted Emitter::old(const Node& node) {
  llvm::Value* const now = std::exchange(context_.state, context_.state_before);
  const Emitted before = emit(node[0]);
  context_.state = now;
  return before;
}

Range Emitter::steps_of(int64_t action) const {
  const ModelSignature& signature = unit_.signature();
  return action < 0 ? signature.steps
                    : signature.actions[unit_.model().starts.size() + static_cast<size_t>(action)].steps;
}

llvm::Value* Emitter::took(const Node& node) {
  const Range steps = steps_of(node.number);
  return code_.lies_in(context_.step, steps.begin, steps.size());
}

Place Emitter::argument(const Node& node) {
  const ir::Action& action = unit_.model().actions[static_cast<size_t>(node.number)];
  const std::span parameters(action.effect->parameters);
  const auto index = static_cast<size_t>(std::ranges::find(parameters, node.variable) - parameters.begin());
  llvm::Value* step = code_.plus(context_.step, -uint64_t{steps_of(node.number).begin});
  llvm::Value* rank = nullptr;
  if (action.interned && !node.variable->is_choice) {
    rank = code_.load(interned_list(action, step) + action.interned->offset(index), action.interned->width(index));
  } else {
    llvm::Value* stride = code_.word(count_argument_lists(parameters.subspan(index + 1)));
    rank = code_.CreateURem(code_.CreateUDiv(step, stride), code_.word(node.type->count));
  }
  const Place result = code_.zeroed(node.type->bits);
  store_at_rank(code_, *node.type, rank, result);
  return result;
}

Place Emitter::on_a_copy(llvm::function_ref<void()> body) {
  const uint64_t bits = unit_.signature().words() * 64;
  const Place copy = code_.temporary(bits);
  code_.copy(copy, {context_.state}, bits);
  llvm::Value* const original = std::exchange(context_.state, copy.base);
  body();
  context_.state = original;
  return copy;
}

llvm::Value* Emitter::trial(const Node& node) {
  llvm::BasicBlock* const outer_failure = std::exchange(code_.on_failure, code_.block());
  llvm::Value* sought = code_.field(offsetof(Runtime, sought_goal));
  code_.CreateStore(code_.constant(node.number + 1).value, sought);
  llvm::BasicBlock* const outer_discard = std::exchange(on_discard_, nullptr);
  on_a_copy([&] { emit(node[0]); });
  on_discard_ = outer_discard;
  code_.enter(std::exchange(code_.on_failure, outer_failure));
  code_.CreateStore(code_.word(0), code_.field(offsetof(Runtime, stack_bytes)));
  return code_.CreateIsNull(code_.get(sought));
}

Place Emitter::isolated(const Node& node) {
  Place result;
  const Place copy = on_a_copy([&] { result = snapshot(node[0]); });
  llvm::Value* changed = code_.differ(copy, {context_.state}, unit_.signature().words() * 64);
  code_.check(code_.CreateNot(changed), node, Failure::StateChanged);
  return result;
}

}  // namespace vervet::codegen
