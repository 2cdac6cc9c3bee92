// Conversions between types, each checked.
#include "codegen/values.hpp"

namespace vervet::codegen {
namespace {

using Kind = ir::Type::Kind;

/// Moves a value between types that share members, one of them a union at least.
Scalar convert_member(Code& code, const ir::Node& blamed, const ir::Type& from, Scalar value, const ir::Type& to) {
  const auto start_in = [](const ir::Type& type, const ir::Type* member) -> std::optional<uint64_t> {
    if (!type.is(Kind::Union)) return &type == member ? std::optional<uint64_t>(0) : std::nullopt;
    const auto index = member_index(type, member);
    return index ? std::optional(type.offsets[*index]) : std::nullopt;
  };
  if (!from.is(Kind::Union)) return {code.plus(value.value, start_in(to, &from).value_or(0)), to.values};
  llvm::Value* result = code.word(0);
  llvm::Value* found = code.getFalse();
  for (size_t i = 0; i < from.parts.size(); ++i) {
    const auto start = start_in(to, from.parts[i]);
    if (!start) continue;
    llvm::Value* rank = code.plus(value.value, -from.offsets[i]);
    llvm::Value* is_member = code.CreateICmpULT(rank, code.word(from.parts[i]->count));
    result = code.CreateSelect(is_member, code.plus(rank, *start), result);
    found = code.CreateOr(is_member, found);
  }
  code.check(found, blamed, Failure::NotAMember);
  return {result, to.values};
}

Scalar unwrap(Code& code, const ir::Type& optional, llvm::Value* packed) {
  return code.decode(code.plus(packed, ~Word{0}), *optional.element);
}

void convert_optional(Code& code, const ir::Node& blamed, const ir::Type& from, Place source, const ir::Type& to,
                      Place target) {
  const auto store_present = [&](const ir::Type& type, Place value) {
    if (!to.is(Kind::Optional)) {
      convert(code, blamed, type, value, to, target);
    } else if (to.is_dense_optional()) {
      const Place inner = code.zeroed(to.bits);
      convert(code, blamed, type, value, *to.element, inner);
      code.store(target, to.bits, code.plus(code.load(inner, to.element->bits), 1));
    } else {
      code.store(target, 1, code.word(1));
      convert(code, blamed, type, value, *to.element, target + 1);
    }
  };
  if (!from.is(Kind::Optional)) {
    store_present(from, source);
    return;
  }
  llvm::Value* header = code.load(source, from.is_dense_optional() ? from.bits : std::min<uint64_t>(1, from.bits));
  if (!to.is(Kind::Optional)) code.check(code.CreateIsNotNull(header), blamed, Failure::Missing);
  code.when(code.CreateIsNotNull(header), [&] {
    store_present(*from.element, from.is_dense_optional() ? Place{code.cell(code.plus(header, ~Word{0}))} : source + 1);
  });
}

}  // namespace

Scalar convert_scalar(Code& code, const ir::Node& blamed, const ir::Type& from, Scalar value, const ir::Type& to) {
  if (&from == &to) return value;
  if (from.is_scalar() && to.is_scalar()) {
    if (!to.is(Kind::Integer)) return convert_member(code, blamed, from, value, to);
    return code.check_within(value, to.values, blamed, Failure::OutOfRange);
  }
  if (from.is_scalar())
    return {code.plus(code.encode(convert_scalar(code, blamed, from, value, *to.element), *to.element), 1)};
  llvm::Value* present = code.CreateIsNotNull(value.value);
  if (to.is_scalar()) {
    code.check(present, blamed, Failure::Missing);
    llvm::Value* packed =
        code.speculation != nullptr ? code.CreateSelect(present, value.value, code.word(1)) : value.value;
    return convert_scalar(code, blamed, *from.element, unwrap(code, from, packed), to);
  }
  const auto converted = [&] {
    return convert_scalar(code, blamed, *from.element, unwrap(code, from, value.value), to).value;
  };
  if (code.tier() != Tier::Diagnostic) {
    llvm::Value* if_present = nullptr;
    code.speculate_if(present, [&] { if_present = converted(); });
    return {code.CreateSelect(present, if_present, code.word(0))};
  }
  llvm::Value* result = code.cell(code.word(0));
  code.when(present, [&] { code.CreateStore(converted(), result); });
  return {code.get(result)};
}

void convert(Code& code, const ir::Node& blamed, const ir::Type& from, Place source, const ir::Type& to, Place target) {
  if (from.is(Kind::Nothing)) return;
  if (&from == &to) {
    code.copy(target, source, to.bits);
  } else if (is_plain(from) && is_plain(to)) {
    code.store(target, to, convert_scalar(code, blamed, from, code.load(source, from), to));
  } else if (from.is(Kind::Optional) || to.is(Kind::Optional)) {
    convert_optional(code, blamed, from, source, to, target);
  } else if (to.is(Kind::Set) || (to.is_sorted() && (!from.is_sorted() || from.element != to.element))) {
    if (from.bits == 0) return;
    for_each_element(code, from, source, false, [&](Place element) {
      const Place converted = code.zeroed(to.element->bits);
      convert(code, blamed, *from.element, element, *to.element, converted);
      add_element(code, blamed, to, target, converted);
    });
  } else {
    llvm::Value* length = length_of(code, from, source).value;
    if (from.length > to.length)
      code.check(code.CreateICmpULE(length, code.word(to.length)), blamed, Failure::Full, code.word(to.length));
    code.store(target, to.header_bits(), code.CreateAnd(length, low_bits(to.header_bits())));
    const uint64_t most = std::min(from.length, to.length);
    if (from.element == to.element || most == 0) {
      code.copy(target + to.header_bits(), source + from.header_bits(), most * to.stride());
      return;
    }
    code.repeat(code.word(0), length, [&](llvm::Value* index) {
      const Scalar position{index, {0, static_cast<int64_t>(most) - 1}};
      convert(code, blamed, *from.element, element_of(code, from, source, position), *to.element,
              element_of(code, to, target, position));
    });
  }
}

}  // namespace vervet::codegen
