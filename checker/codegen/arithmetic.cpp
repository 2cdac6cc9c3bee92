// Integer operators. A check is left out where the operands' bounds show that it cannot fail.
#include <stdexcept>

#include "codegen/values.hpp"

namespace vervet::codegen {
namespace {

using ir::Op;

llvm::Value* checked(Code& code, const ir::Node& blamed, llvm::Intrinsic::ID operation, Scalar a, Scalar b) {
  llvm::Value* pair = code.CreateBinaryIntrinsic(operation, a.value, b.value);
  llvm::Value* result = code.CreateExtractValue(pair, 0);
  code.check(code.CreateNot(code.CreateExtractValue(pair, 1)), blamed, Failure::Overflow);
  return result;
}

llvm::Value* divide(Code& code, const ir::Node& blamed, Op op, Scalar a, Scalar b) {
  const bool wants_quotient = op == Op::FloorDivide || op == Op::Quotient;
  llvm::Value* divisor = b.value;
  if (b.bounds.contains(0)) {
    llvm::Value* ok = code.CreateIsNotNull(divisor);
    code.check(ok, blamed, Failure::DivisionByZero);
    divisor = code.CreateSelect(ok, divisor, code.word(1));
  }
  if (a.bounds.low >= 0 && b.bounds.low >= 0)
    return wants_quotient ? code.CreateUDiv(a.value, divisor) : code.CreateURem(a.value, divisor);
  if (a.bounds.low == INT64_MIN && b.bounds.contains(-1)) {
    llvm::Value* traps = code.CreateAnd(code.CreateICmpEQ(a.value, code.constant(INT64_MIN).value),
                                        code.CreateICmpEQ(divisor, code.constant(-1).value));
    if (wants_quotient) code.check(code.CreateNot(traps), blamed, Failure::Overflow);
    divisor = code.CreateSelect(traps, code.word(1), divisor);
  }
  if (op == Op::Quotient) return code.CreateSDiv(a.value, divisor);
  llvm::Value* remainder = code.CreateSRem(a.value, divisor);
  if (op == Op::Remainder) return remainder;
  llvm::Value* rounded_up =
      code.CreateAnd(code.CreateIsNotNull(remainder), code.CreateIsNeg(code.CreateXor(remainder, divisor)));
  if (wants_quotient) return code.CreateSub(code.CreateSDiv(a.value, divisor), code.widen(rounded_up));
  return code.CreateAdd(remainder, code.CreateSelect(rounded_up, divisor, code.word(0)));
}

llvm::Value* shift(Code& code, Op op, Scalar a, Scalar b) {
  llvm::Value* reversed = code.CreateIsNeg(b.value);
  llvm::Value* distance = code.CreateSelect(reversed, code.CreateNeg(b.value), b.value);
  llvm::Value* left = code.CreateShl(a.value, code.CreateAnd(distance, 63));
  llvm::Value* right = code.CreateAShr(a.value, code.CreateAnd(distance, 63));
  llvm::Value* shifted =
      op == Op::ShiftLeft ? code.CreateSelect(reversed, right, left) : code.CreateSelect(reversed, left, right);
  return code.CreateSelect(code.CreateICmpULT(distance, code.word(64)), shifted, code.word(0));
}

llvm::Value* apply(Code& code, const ir::Node& blamed, Op op, Scalar a, Scalar b, bool fits) {
  if (op == Op::Add)
    return fits ? code.CreateAdd(a.value, b.value) : checked(code, blamed, llvm::Intrinsic::sadd_with_overflow, a, b);
  if (op == Op::Subtract)
    return fits ? code.CreateSub(a.value, b.value) : checked(code, blamed, llvm::Intrinsic::ssub_with_overflow, a, b);
  if (op == Op::Multiply)
    return fits ? code.CreateMul(a.value, b.value) : checked(code, blamed, llvm::Intrinsic::smul_with_overflow, a, b);
  if (is_division(op)) return divide(code, blamed, op, a, b);
  if (op == Op::Minimum) return code.CreateSelect(code.CreateICmpSLT(a.value, b.value), a.value, b.value);
  if (op == Op::Maximum) return code.CreateSelect(code.CreateICmpSGT(a.value, b.value), a.value, b.value);
  if (op == Op::BitAnd) return code.CreateAnd(a.value, b.value);
  if (op == Op::BitOr) return code.CreateOr(a.value, b.value);
  if (op == Op::BitXor) return code.CreateXor(a.value, b.value);
  if (op == Op::ShiftLeft || op == Op::ShiftRight) return shift(code, op, a, b);
  throw std::logic_error("this is not an arithmetic operation");
}

}  // namespace

Scalar calculate(Code& code, const ir::Node& blamed, Op op, Scalar a, Scalar b) {
  const std::optional<ir::Interval> bounds = bound(op, a.bounds, b.bounds);
  llvm::Value* result = apply(code, blamed, op, a, b, bounds.has_value());
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(result)) return code.constant(known->getSExtValue());
  return {result, bounds.value_or(ir::Interval{})};
}

}  // namespace vervet::codegen
