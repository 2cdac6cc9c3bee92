// Ranks, and the elements of arrays, lists, sets and multisets. ir/type.hpp has the layouts.
#include "codegen/sorted_lists.hpp"
#include "codegen/values.hpp"

namespace vervet::codegen {
namespace {

Scalar position_in(const ir::Type& type, llvm::Value* index) { return {index, positions_of(type)}; }

llvm::Value* from_the_end(Code& code, llvm::Value* index, llvm::Value* count) {
  return code.CreateSub(code.plus(count, ~Word{0}), index);
}

void for_each_member(Code& code, const ir::Type& set, Place whole, bool backwards,
                     llvm::function_ref<void(Place)> visit) {
  const uint64_t words = words_for(set.bits);
  const Place padded = code.zeroed(set.bits);
  code.copy(padded, whole, set.bits);
  const auto visit_word = [&](llvm::Value* index) {
    llvm::Value* address = code.word_at(padded.base, index);
    llvm::BasicBlock* head = code.block();
    llvm::BasicBlock* done = code.block();
    code.enter(head);
    llvm::Value* rest = code.get(address);
    code.leave_if(code.CreateIsNull(rest), done);
    llvm::Value* bit =
        code.CreateBinaryIntrinsic(backwards ? llvm::Intrinsic::ctlz : llvm::Intrinsic::cttz, rest, code.getTrue());
    if (backwards) bit = code.CreateXor(bit, 63);
    code.CreateStore(code.CreateXor(rest, code.CreateShl(code.word(1), bit)), address);
    const Place element = code.zeroed(set.element->bits);
    store_at_rank(code, *set.element, code.CreateAdd(code.times(index, 64), bit), element);
    visit(element);
    code.CreateBr(head);
    code.SetInsertPoint(done);
  };
  if (words == 1) {
    visit_word(code.word(0));
    return;
  }
  code.repeat(code.word(0), code.word(words),
              [&](llvm::Value* index) { visit_word(backwards ? from_the_end(code, index, code.word(words)) : index); });
}

void add_to_multiset(Code& code, const ir::Node& blamed, const ir::Type& type, Place whole, Place element) {
  llvm::BasicBlock* done = code.block();
  code.repeat(code.word(0), code.word(type.length), [&](llvm::Value* index) {
    const Place slot = code.advance(whole, position_in(type, index), type.stride());
    code.when(code.CreateIsNull(code.load(slot, 1)), [&] {
      code.store(slot, 1, code.word(1));
      code.copy(slot + 1, element, type.element->bits);
      code.leave(done);
    });
  });
  code.check(code.getFalse(), blamed, Failure::Full, code.word(type.length));
  code.enter(done);
}

}  // namespace

llvm::Value* rank_of(Code& code, const ir::Type& type, Place value) {
  if (type.packs_as_rank() || type.bits == 0) return code.load(value, type.bits);
  if (type.is(ir::Type::Kind::Variant)) return rank_of_variant(code, type, value);
  if (type.is(ir::Type::Kind::Optional))
    return code.CreateAdd(code.load(value, 1), rank_of(code, *type.element, value + 1));
  if (type.is(ir::Type::Kind::Record)) {
    llvm::Value* rank = code.word(0);
    for (size_t i = 0; i < type.parts.size(); ++i) {
      rank = code.CreateAdd(code.times(rank, type.parts[i]->count),
                            rank_of(code, *type.parts[i], value + type.offsets[i]));
    }
    return rank;
  }
  if (type.is_sorted()) return rank_of_members(code, type, value);
  // A list's digits count from 1, which puts shorter lists first.
  llvm::Value* rank = code.cell(code.word(0));
  for_each_element(code, type, value, false, [&](Place element) {
    llvm::Value* digit = code.plus(rank_of(code, *type.element, element), type.is(ir::Type::Kind::List) ? 1 : 0);
    code.CreateStore(code.CreateAdd(code.times(code.get(rank), type.element->count), digit), rank);
  });
  return code.get(rank);
}

void store_at_rank(Code& code, const ir::Type& type, llvm::Value* rank, Place to) {
  if (type.packs_as_rank() || type.bits == 0) {
    code.store(to, type.bits, rank);
  } else if (type.is(ir::Type::Kind::Optional)) {
    code.when(code.CreateIsNotNull(rank), [&] {
      code.store(to, 1, code.word(1));
      store_at_rank(code, *type.element, code.plus(rank, ~Word{0}), to + 1);
    });
  } else if (type.is(ir::Type::Kind::Variant)) {
    store_variant_at_rank(code, type, rank, to);
  } else if (type.is(ir::Type::Kind::Record)) {
    for (size_t i = type.parts.size(); i-- > 0;) {
      llvm::Value* count = code.word(type.parts[i]->count);
      store_at_rank(code, *type.parts[i], i == 0 ? rank : code.CreateURem(rank, count), to + type.offsets[i]);
      if (i > 0) rank = code.CreateUDiv(rank, count);
    }
  } else if (type.is_sorted()) {
    store_members_at_rank(code, type, rank, to);
  } else {
    llvm::Value* base = code.word(type.element->count);
    const uint64_t first_digit = type.is(ir::Type::Kind::List) ? 1 : 0;
    llvm::Value* rest = code.cell(rank);
    const auto take_digit = [&] {
      llvm::Value* number = code.plus(code.get(rest), -first_digit);
      code.CreateStore(code.CreateUDiv(number, base), rest);
      return code.CreateURem(number, base);
    };
    if (type.is(ir::Type::Kind::List)) {
      code.repeat(code.word(0), code.word(type.length), [&](llvm::Value* index) {
        code.when(code.CreateIsNotNull(code.get(rest)), [&] {
          take_digit();
          code.store(to, type.header_bits(), code.plus(index, 1));
        });
      });
      code.CreateStore(rank, rest);
    }
    for_each_element(code, type, to, true,
                     [&](Place element) { store_at_rank(code, *type.element, take_digit(), element); });
  }
}

ir::Interval positions_of(const ir::Type& type) {
  return {0, std::max<int64_t>(1, static_cast<int64_t>(type.length)) - 1};
}

Scalar length_of(Code& code, const ir::Type& type, Place value) {
  if (type.is(ir::Type::Kind::List))
    return {code.load(value, type.header_bits()), {0, static_cast<int64_t>(type.length)}};
  if (!type.is(ir::Type::Kind::Set)) return code.constant(static_cast<int64_t>(type.length));
  llvm::Value* total = code.cell(code.word(0));
  code.for_each_chunk(type.bits, [&](Scalar index, uint64_t width) {
    llvm::Value* ones =
        code.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, code.load(code.advance(value, index, 64), width));
    code.CreateStore(code.CreateAdd(code.get(total), ones), total);
  });
  return {code.get(total), {0, static_cast<int64_t>(type.bits)}};
}

Place element_of(Code& code, const ir::Type& type, Place whole, Scalar position) {
  return code.advance(whole + type.header_bits(), position, type.stride());
}

Place bit_of(Code& code, const ir::Type& set, Place whole, Place element) {
  return code.advance(whole, {rank_of(code, *set.element, element), {0, static_cast<int64_t>(set.bits) - 1}}, 1);
}

void for_each_element(Code& code, const ir::Type& type, Place whole, bool backwards,
                      llvm::function_ref<void(Place)> visit) {
  if (type.is(ir::Type::Kind::Set)) {
    for_each_member(code, type, whole, backwards, visit);
    return;
  }
  llvm::Value* length = length_of(code, type, whole).value;
  code.repeat(code.word(0), length, [&](llvm::Value* index) {
    visit(element_of(code, type, whole, position_in(type, backwards ? from_the_end(code, index, length) : index)));
  });
}

void add_element(Code& code, const ir::Node& blamed, const ir::Type& type, Place whole, Place element) {
  if (type.is(ir::Type::Kind::Set)) {
    code.store(bit_of(code, type, whole, element), 1, code.word(1));
  } else if (type.is(ir::Type::Kind::Multiset)) {
    add_to_multiset(code, blamed, type, whole, element);
  } else if (type.is_sorted()) {
    insert_member(code, blamed, type, whole, element);
  } else {
    llvm::Value* length = length_of(code, type, whole).value;
    code.check(code.CreateICmpULT(length, code.word(type.length)), blamed, Failure::Full, code.word(type.length));
    code.copy(element_of(code, type, whole, position_in(type, length)), element, type.element->bits);
    code.store(whole, type.header_bits(), code.plus(length, 1));
  }
}

void remove_element(Code& code, const ir::Type& type, Place whole, Scalar position) {
  if (type.is(ir::Type::Kind::Multiset)) {
    code.clear(code.advance(whole, position, type.stride()), type.stride());
    return;
  }
  if (type.length == 0) return;
  const Place first = whole + type.header_bits();
  llvm::Value* last = code.plus(length_of(code, type, whole).value, ~Word{0});
  const uint64_t all_bits = type.length * type.stride();
  if (position.bounds == ir::Interval{0, 0}) {
    // Unused elements are zero, so the head of a queue goes in one shift.
    code.copy(first, first + type.stride(), all_bits - type.stride());
    code.clear(first + (all_bits - type.stride()), type.stride());
  } else {
    code.repeat(position.value, last, [&](llvm::Value* index) {
      const Place element = element_of(code, type, whole, position_in(type, index));
      code.copy(element, element + type.stride(), type.stride());
    });
    code.clear(element_of(code, type, whole, position_in(type, last)), type.stride());
  }
  code.store(whole, type.header_bits(), last);
}

}  // namespace vervet::codegen
