// Decides how each operation is written: for a register or for memory, whichever suits it. A caller that needs the
// other form gets it by a load or a store.
#include "codegen/emitter.hpp"

#include <stdexcept>

namespace vervet::codegen {

using ir::Node;
using ir::Op;

Emitter::Emitted Emitter::emit(const Node& node) {
  ++cost_.work;
  switch (node.op) {
    case Op::Literal: return literal(node);
    case Op::Read: return read(node);
    case Op::Index:
    case Op::Field: return locate(node).place;
    case Op::Convert: return conversion(node);
    case Op::Payload: return payload(node);
    case Op::LetIn: let(node); return emit(node[1]);
    case Op::Make: return node.type->is(ir::Type::Kind::Variant) ? make_variant(node) : make(node);
    case Op::Tabulate: return tabulate(node);
    case Op::Not: return code_.CreateNot(condition(node[0]));
    case Op::And:
    case Op::Or:
    case Op::Implies: return junction(node);
    case Op::Choose: return node.type->bits <= 64 ? Emitted(choose_scalar(node)) : choose_wide(node);
    case Op::Equal:
    case Op::NotEqual: return equality(node);
    case Op::Less: return compare(node, llvm::CmpInst::ICMP_SLT);
    case Op::LessEqual: return compare(node, llvm::CmpInst::ICMP_SLE);
    case Op::Greater: return compare(node, llvm::CmpInst::ICMP_SGT);
    case Op::GreaterEqual: return compare(node, llvm::CmpInst::ICMP_SGE);
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::FloorDivide:
    case Op::FloorModulo:
    case Op::Quotient:
    case Op::Remainder:
    case Op::Minimum:
    case Op::Maximum:
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor:
    case Op::ShiftLeft:
    case Op::ShiftRight: return arithmetic(node);
    case Op::Abs: return absolute(node);
    case Op::Length: return length_of(code_, *node[0].type, place(node[0]));
    case Op::Contains: return contains(node);
    case Op::Union:
    case Op::Intersection:
    case Op::Difference: return combine_sets(node, node.op);
    case Op::Subset: return subset(node);
    case Op::Concatenate: return concatenate(node);
    case Op::IsMember: return is_member(node);
    case Op::Occupied: return occupied(node);
    case Op::Call: return call(*node.function, &node);
    case Op::Old: return old(node);
    case Op::Took: return took(node);
    case Op::Argument: return argument(node);
    case Op::Result: return Place{context_.result};
    case Op::Trial: return trial(node);
    case Op::Isolated: return isolated(node);
    case Op::Pick: return pick(node);
    case Op::Completes: return completes(node);
    case Op::All:
    case Op::Any:
    case Op::Sum:
    case Op::Least:
    case Op::Greatest:
    case Op::Collect: return reduce(node);
    case Op::Block: block(node); return {};
    case Op::Let: let(node); return {};
    case Op::Assign: assign(node); return {};
    case Op::If: branch(node); return {};
    case Op::ForType: loop(node, &Emitter::for_type); return {};
    case Op::ForEach: loop(node, &Emitter::for_each); return {};
    case Op::ForRange: loop(node, &Emitter::for_range); return {};
    case Op::While: loop(node, &Emitter::loop_while); return {};
    case Op::Break: code_.leave(after_loop_); return {};
    case Op::Return: leave_body(node); return {};
    case Op::Yield: yield(node[0]); return {};
    case Op::Assert: code_.check(condition(node[0]), node, Failure::Assertion); return {};
    case Op::Assume: assume(node); return {};
    case Op::Push: push(node); return {};
    case Op::Remove: remove(node); return {};
    case Op::Sort: sort(node); return {};
    case Op::Discard: discard(); return {};
    case Op::Mark: mark(node); return {};
    case Op::Note: note(node); return {};
    case Op::Chosen: chosen(node); return {};
  }
  throw std::logic_error("an operation has no code");
}

Scalar Emitter::in_register(const Emitted& emitted, const ir::Type& type) {
  if (const auto* scalar = std::get_if<Scalar>(&emitted)) return *scalar;
  if (const auto* truth = std::get_if<llvm::Value*>(&emitted)) return code_.decode(code_.widen(*truth), type);
  return code_.load(std::get<Place>(emitted), type);
}

Scalar Emitter::value(const Node& node) { return in_register(emit(node), *node.type); }

Place Emitter::place(const Node& node) {
  const Emitted emitted = emit(node);
  if (const auto* in_memory = std::get_if<Place>(&emitted)) return *in_memory;
  return {code_.cell(code_.encode(in_register(emitted, *node.type), *node.type))};
}

llvm::Value* Emitter::condition(const Node& node) {
  // An optional bool is tested as it is packed: 0 for none, 1 for false and 2 for true.
  if (node.op == Op::Convert && node[0].type->is_dense_optional())
    return code_.CreateICmpUGT(present_code(node), code_.word(1));
  const Emitted emitted = emit(node);
  if (const auto* truth = std::get_if<llvm::Value*>(&emitted)) return *truth;
  return code_.CreateIsNotNull(in_register(emitted, *node.type).value);
}

void Emitter::store(const Node& node, Place to) { store(emit(node), *node.type, to); }

void Emitter::store(const Emitted& emitted, const ir::Type& type, Place to) {
  if (type.bits <= 64) {
    code_.store(to, type, in_register(emitted, type));
  } else {
    cost_.work += type.bits / 64;
    code_.copy(to, std::get<Place>(emitted), type.bits);
  }
}

Place Emitter::snapshot(const Node& node) {
  const Place copy = code_.zeroed(node.type->bits);
  store(node, copy);
  return copy;
}

Place Emitter::left_operand(const Node& node) { return node[1].has_effects ? snapshot(node[0]) : place(node[0]); }

}  // namespace vervet::codegen
