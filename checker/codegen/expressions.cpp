// Expressions. Each operation is written for a register or for memory, whichever suits it, and the other follows.
#include <utility>

#include "codegen/emitter.hpp"

namespace vervet::codegen {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;

Scalar Emitter::value(const Node& node) {
  ++work;
  if (is_arithmetic(node.op)) {
    const Scalar left = value(node[0]);
    return calculate(code, node, node.op, left, value(node[1]));
  }
  switch (node.op) {
    case Op::Literal: return code.constant(node.type->is_scalar() ? node.number : static_cast<int64_t>(node.packed[0]));
    case Op::Read:
      if (const Scalar held = locals_.lookup(node.variable).value; held.value != nullptr) return held;
      break;
    case Op::Convert:
      if (is_plain(*node.type) && is_plain(*node[0].type))
        return convert_scalar(code, node, *node[0].type, value(node[0]), *node.type);
      break;
    case Op::Abs: {
      const Scalar operand = value(node[0]);
      const Scalar result =
          calculate(code, node, Op::Maximum, operand, calculate(code, node, Op::Subtract, code.constant(0), operand));
      return {result.value, result.bounds.within({0, INT64_MAX})};
    }
    case Op::Length: return length_of(code, *node[0].type, place(node[0]));
    case Op::Choose: return choose(node);
    case Op::All:
    case Op::Any:
      if (code.speculation != nullptr) return code.decode(code.widen(condition(node)), *node.type);
      break;
    case Op::Not:
    case Op::And:
    case Op::Or:
    case Op::Implies:
    case Op::Equal:
    case Op::NotEqual:
    case Op::Less:
    case Op::LessEqual:
    case Op::Greater:
    case Op::GreaterEqual:
    case Op::Contains:
    case Op::Subset:
    case Op::IsMember:
    case Op::Occupied:
    case Op::Trial:
    case Op::Took: return code.decode(code.widen(condition(node)), *node.type);
    default: break;
  }
  return code.load(place(node), *node.type);
}

Place Emitter::place(const Node& node) {
  ++work;
  if (is_reduction(node.op) && code.speculation == nullptr) return reduce(node);
  switch (node.op) {
    case Op::Literal:
      if (node.type->bits > 64) return unit_.constant(node.packed);
      break;
    case Op::Read:
      if (node.variable->storage == ir::Variable::Storage::State) return {state, node.variable->offset};
      if (const Place held = locals_.lookup(node.variable).place; held.base != nullptr) return held;
      break;
    case Op::Index: {
      const Place whole = place(node[0]);
      return element_of(code, *node[0].type, whole, position(node, whole));
    }
    case Op::Field: return place(node[0]) + node[0].type->offsets[static_cast<size_t>(node.number)];
    case Op::Convert:
      if (!is_plain(*node.type) || !is_plain(*node[0].type)) return converted(node);
      break;
    case Op::Make:
    case Op::Tabulate: return construct(node);
    case Op::Union:
    case Op::Intersection:
    case Op::Difference: return combine_sets(node);
    case Op::Concatenate: return concatenate(node);
    case Op::Call: return call(*node.function, &node);
    case Op::Old: {
      llvm::Value* now = std::exchange(state, step.before);
      const Place before = place(node[0]);
      state = now;
      return before;
    }
    case Op::Argument: return argument(node);
    case Op::Result: return {step.result};
    default: break;
  }
  if (node.type->bits <= 64) return {code.cell(code.encode(value(node), *node.type))};

  const Place chosen = code.zeroed(node.type->bits);
  llvm::BasicBlock* otherwise = code.block();
  llvm::BasicBlock* done = code.block();
  require(node[0], true, otherwise);
  store(node[1], chosen);
  code.CreateBr(done);
  code.SetInsertPoint(otherwise);
  store(node[2], chosen);
  code.enter(done);
  return chosen;
}

void Emitter::store(const Node& node, Place to) {
  if (node.type->bits <= 64) {
    code.store(to, *node.type, value(node));
  } else {
    work += node.type->bits / 64;
    code.copy(to, place(node), node.type->bits);
  }
}

Place Emitter::snapshot(const Node& node) {
  const Place copy = code.zeroed(node.type->bits);
  store(node, copy);
  return copy;
}

Place Emitter::operand(const Node& node, size_t index) {
  const bool may_change = std::ranges::any_of(std::span(node.args).subspan(index + 1), &Node::has_effects);
  return may_change ? snapshot(node[index]) : place(node[index]);
}

/// The checked position, from 0, that the second argument names in the first.
Scalar Emitter::position(const Node& node, Place whole) {
  const ir::Type& type = *node[0].type;
  const Scalar index = value(node[1]);
  if (type.is(Kind::Array)) {
    const Scalar valid = code.check_within(index, type.index->values, node, Failure::BadIndex);
    return calculate(code, node, Op::Subtract, valid, code.constant(type.index->values.low));
  }
  const Scalar valid = code.check_within(index, {0, std::max<int64_t>(1, static_cast<int64_t>(type.length)) - 1}, node,
                                         Failure::BadIndex);
  code.check(code.CreateICmpULT(valid.value, length_of(code, type, whole).value), node, Failure::BadIndex, valid.value);
  return valid;
}

Place Emitter::construct(const Node& node) {
  const ir::Type& type = *node.type;
  const Place whole = code.zeroed(type.bits);
  if (node.op == Op::Tabulate) {
    const uint64_t work_before = work;
    code.repeat(code.word(0), code.word(type.length), [&](llvm::Value* rank) {
      bind_rank(*node.variable, rank);
      store(node[0], element_of(code, type, whole, {rank, {0, static_cast<int64_t>(type.length) - 1}}));
      work = ir::saturating_multiply(work - work_before, type.length);
      if (work > work_between_polls) code.poll_stop_flag(node);
    });
    work = work_before + std::min(work, work_between_polls);
    return whole;
  }
  if (type.is(Kind::List)) code.store(whole, type.header_bits(), code.word(node.args.size()));
  for (size_t i = 0; i < node.args.size(); ++i) {
    if (type.is(Kind::Set)) {
      add_element(code, node, type, whole, place(node[i]));
    } else {
      store(node[i], whole + (type.is(Kind::Record) ? type.offsets[i] : type.header_bits() + (i * type.stride())));
    }
  }
  return whole;
}

Place Emitter::combine_sets(const Node& node) {
  const Place left = operand(node, 0);
  const Place right = operand(node, 1);
  const Place result = code.zeroed(node.type->bits);
  code.for_each_chunk(node.type->bits, [&](Scalar index, uint64_t width) {
    llvm::Value* a = code.load(code.advance(left, index, 64), width);
    llvm::Value* b = code.load(code.advance(right, index, 64), width);
    code.store(code.advance(result, index, 64), width,
               node.op == Op::Union ? code.CreateOr(a, b)
                                    : code.CreateAnd(a, node.op == Op::Difference ? code.CreateNot(b) : b));
  });
  return result;
}

Place Emitter::concatenate(const Node& node) {
  const ir::Type& type = *node.type;
  const Place result = code.zeroed(type.bits);
  Scalar length = code.constant(0);
  for (const Node* part : node.args) {
    const Place list = place(*part);
    code.copy(element_of(code, type, result, length), list + part->type->header_bits(),
              part->type->length * type.stride());
    length = calculate(code, node, Op::Add, length, length_of(code, *part->type, list));
  }
  code.store(result, type.header_bits(), length.value);
  return result;
}

Place Emitter::converted(const Node& node) {
  const ir::Type& from = *node[0].type;
  const Place source = place(node[0]);
  if (from.is(Kind::Optional) && from.element == node.type) {
    code.check(code.CreateIsNotNull(code.load(source, 1)), node, Failure::Missing);
    return source + 1;
  }
  const Place target = code.zeroed(node.type->bits);
  convert(code, node, from, source, *node.type, target);
  return target;
}

Scalar Emitter::choose(const Node& node) {
  if (node[1].is_literal() && node[2].is_literal()) {
    const Scalar then = value(node[1]);
    const Scalar otherwise = value(node[2]);
    return {code.CreateSelect(condition(node[0]), then.value, otherwise.value), then.bounds.hull(otherwise.bounds)};
  }
  if (code.speculation != nullptr) {
    llvm::Value* const is_first = condition(node[0]);
    if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(is_first)) return value(node[known->isOne() ? 1 : 2]);
    Scalar then;
    Scalar otherwise;
    code.speculate_if(is_first, [&] { then = value(node[1]); });
    code.speculate_if(code.CreateNot(is_first), [&] { otherwise = value(node[2]); });
    return {code.CreateSelect(is_first, then.value, otherwise.value), then.bounds.hull(otherwise.bounds)};
  }
  llvm::BasicBlock* second_arm = code.block();
  llvm::BasicBlock* done = code.block();
  require(node[0], true, second_arm);
  const Scalar then = value(node[1]);
  llvm::Value* chosen = code.cell(then.value);
  code.CreateBr(done);
  code.SetInsertPoint(second_arm);
  const Scalar otherwise = value(node[2]);
  code.CreateStore(otherwise.value, chosen);
  code.enter(done);
  return {code.get(chosen), then.bounds.hull(otherwise.bounds)};
}

Range Emitter::steps_of(int64_t action) const {
  const ModelSignature& signature = unit_.signature;
  return action < 0 ? signature.steps
                    : signature.actions[unit_.model.starts.size() + static_cast<size_t>(action)].steps;
}

Place Emitter::argument(const Node& node) {
  const std::span parameters(unit_.model.actions[static_cast<size_t>(node.number)].effect->parameters);
  const auto later =
      parameters.subspan(static_cast<size_t>(std::ranges::find(parameters, node.variable) - parameters.begin() + 1));
  llvm::Value* list = code.plus(step.number, -uint64_t{steps_of(node.number).begin});
  llvm::Value* rank =
      code.CreateURem(code.CreateUDiv(list, code.word(count_argument_lists(later))), code.word(node.type->count));
  const Place result = code.zeroed(node.type->bits);
  store_at_rank(code, *node.type, rank, result);
  return result;
}

}  // namespace vervet::codegen
