#include "ir/op.hpp"

#include <stdexcept>

namespace vervet::ir {

OpTraits traits(Op op) {
  using enum OpTraits::Category;
  using enum OpTraits::Fails;
  switch (op) {
    case Op::Literal:
    case Op::Read:
    case Op::Field:
    case Op::Payload:
    case Op::LetIn:
    case Op::Make:
    case Op::Tabulate:
    case Op::Not:
    case Op::Choose:
    case Op::Length:
    case Op::Contains:
    case Op::Union:
    case Op::Intersection:
    case Op::Subset:
    case Op::Concatenate:
    case Op::IsMember:
    case Op::Completes:
    case Op::Trial: return {Expression, Never};
    case Op::Index:
    case Op::Convert:
    case Op::Abs:
    case Op::Difference:
    case Op::Occupied:
    case Op::Call:
    case Op::Pick:
    case Op::Isolated: return {Expression, Possibly};
    case Op::And:
    case Op::Or:
    case Op::Implies: return {Junction, Never};
    case Op::Equal:
    case Op::NotEqual: return {Equality, Never};
    case Op::Less:
    case Op::LessEqual:
    case Op::Greater:
    case Op::GreaterEqual: return {Ordering, Never};
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return {Arithmetic, Possibly};
    case Op::FloorDivide:
    case Op::FloorModulo:
    case Op::Quotient:
    case Op::Remainder: return {Division, Possibly};
    case Op::Minimum:
    case Op::Maximum:
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor:
    case Op::ShiftLeft:
    case Op::ShiftRight: return {Arithmetic, Never};
    case Op::Old:
    case Op::Took:
    case Op::Argument:
    case Op::Result: return {StepQuery, Never};
    case Op::All:
    case Op::Any: return {Reduction, Never};
    case Op::Sum:
    case Op::Least:
    case Op::Greatest:
    case Op::Collect: return {Reduction, Possibly};
    case Op::Block:
    case Op::Let:
    case Op::If:
    case Op::Break:
    case Op::Return:
    case Op::Yield:
    case Op::Mark:
    case Op::Chosen:
    case Op::Note: return {Statement, Never};
    case Op::Assert:
    case Op::Assume:
    case Op::Discard: return {Statement, Possibly};
    case Op::Assign:
    case Op::Push:
    case Op::Remove:
    case Op::Sort: return {Write, Possibly};
    case Op::ForType:
    case Op::ForEach: return {Loop, Never};
    case Op::ForRange:
    case Op::While: return {Loop, Possibly};
  }
  throw std::logic_error("an operation has no traits");
}

}  // namespace vervet::ir
