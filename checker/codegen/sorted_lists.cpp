#include "codegen/sorted_lists.hpp"

#include <algorithm>

#include "codegen/values.hpp"
#include "ir/combinations.hpp"
#include "ir/value_order.hpp"

namespace vervet::codegen {
namespace {

void compare_values(const ir::ValueOrder* order, const Word* left, uint64_t a, const Word* right, uint64_t b,
                    Word* is_less) {
  *is_less = order->is_less(left, a, right, b) ? 1 : 0;
}

void rank_members(const ir::Type* type, const Word* members, uint64_t count, Word* rank) {
  *rank = rank_of_combination(*type, {members, count});
}

/// Writes the number of members, and then their ranks.
void unrank_members(const ir::Type* type, uint64_t rank, Word* out) {
  const std::vector<uint64_t> members = combination_at(*type, rank);
  out[0] = members.size();
  std::ranges::copy(members, out + 1);
}

/// FieldGroup::is_less, as generated code.
llvm::Value* group_is_less(Code& code, const ir::FieldGroup& group, llvm::Value* a, llvm::Value* b) {
  if (group.sign != 0) return code.CreateICmpSLT(a, b);
  if (std::has_single_bit(group.ends)) return code.CreateICmpULT(a, b);
  llvm::Value* differences = code.CreateXor(a, b);
  llvm::Value* later_ends = code.CreateAnd(code.CreateOr(differences, code.CreateNeg(differences)), group.ends);
  llvm::Value* deciding = code.CreateXor(later_ends, code.plus(later_ends, ~Word{0}));
  return code.CreateICmpULT(code.CreateAnd(a, deciding), code.CreateAnd(b, deciding));
}

/// Whether one element of the list comes before another.
llvm::Value* precedes(Code& code, const ir::Type& list, Place a, Place b) {
  constexpr size_t most_inlined_groups = 24;
  const std::vector<ir::FieldGroup>& groups = list.order->groups;
  if (groups.size() > most_inlined_groups) {
    llvm::Value* answer = code.cell(code.word(0));
    code.call_back(compare_values,
                   {code.address_of(list.order.get()), a.base, code.bit_offset(a), b.base, code.bit_offset(b), answer});
    return code.CreateIsNotNull(code.get(answer));
  }
  llvm::Value* is_less = code.getFalse();
  for (const ir::FieldGroup& group : llvm::reverse(groups)) {
    llvm::Value* x = code.load(a + group.offset, group.width);
    llvm::Value* y = code.load(b + group.offset, group.width);
    llvm::Value* decides = code.CreateICmpNE(x, y);
    for (const ir::TagTest& tag : group.only_if)
      decides = code.CreateAnd(decides, code.CreateICmpEQ(code.load(a + tag.offset, tag.width), code.word(tag.value)));
    is_less = code.CreateSelect(decides, group_is_less(code, group, x, y), is_less);
  }
  return is_less;
}

Place slot_at(Code& code, const ir::Type& type, Place whole, llvm::Value* index) {
  return element_of(code, type, whole, {index, positions_of(type)});
}

/// Where a member goes cannot be predicted, so a short list is changed without a branch.
bool is_short(const ir::Type& type) {
  constexpr uint64_t most_unrolled_slots = 6;
  return type.length <= most_unrolled_slots && type.stride() <= 64;
}

llvm::Value* slot_holds(Code& code, const ir::Type& type, Place whole, llvm::Value* length, uint64_t index,
                        Place element) {
  llvm::Value* differs = code.differ(slot_at(code, type, whole, code.word(index)), element, type.stride());
  return code.CreateAnd(code.CreateICmpUGT(length, code.word(index)), code.CreateNot(differs));
}

void insert_without_branches(Code& code, const ir::Node& blamed, const ir::Type& type, Place whole, Place element) {
  llvm::Value* length = length_of(code, type, whole).value;
  llvm::Value* is_there = code.getFalse();
  for (uint64_t i = 0; i < type.length && !type.is_bag(); ++i)
    is_there = code.CreateOr(slot_holds(code, type, whole, length, i, element), is_there);
  code.check(code.CreateOr(code.CreateICmpULT(length, code.word(type.length)), is_there), blamed, Failure::Full,
             code.word(type.length));
  llvm::Value* carried = code.load(element, type.stride());
  for (uint64_t i = 0; i < type.length; ++i) {
    const Place slot = slot_at(code, type, whole, code.word(i));
    llvm::Value* held = code.load(slot, type.stride());
    // The last slot is free unless the member is there.
    llvm::Value* stays = is_there;
    if (i + 1 < type.length)
      stays = code.CreateOr(
          code.CreateAnd(code.CreateICmpUGT(length, code.word(i)), precedes(code, type, slot, element)), is_there);
    code.store(slot, type.stride(), code.CreateSelect(stays, held, carried));
    carried = code.CreateSelect(stays, carried, held);
  }
  code.store(whole, type.header_bits(), code.CreateAdd(length, code.widen(code.CreateNot(is_there))));
}

llvm::Value* erase_without_branches(Code& code, const ir::Type& type, Place whole, Place element) {
  llvm::Value* length = length_of(code, type, whole).value;
  llvm::Value* is_found = code.getFalse();
  for (uint64_t i = 0; i < type.length; ++i) {
    const Place slot = slot_at(code, type, whole, code.word(i));
    is_found = code.CreateOr(slot_holds(code, type, whole, length, i, element), is_found);
    llvm::Value* next = i + 1 < type.length ? code.load(slot + type.stride(), type.stride()) : code.word(0);
    code.store(slot, type.stride(), code.CreateSelect(is_found, next, code.load(slot, type.stride())));
  }
  code.store(whole, type.header_bits(), code.CreateSub(length, code.widen(is_found)));
  return is_found;
}

/// The position of the first copy of a member, or the list's length.
llvm::Value* find_member(Code& code, const ir::Type& type, Place whole, Place element) {
  llvm::Value* length = length_of(code, type, whole).value;
  llvm::Value* position = code.cell(length);
  llvm::BasicBlock* done = code.block();
  code.repeat(code.word(0), length, [&](llvm::Value* index) {
    code.when(code.CreateNot(code.differ(slot_at(code, type, whole, index), element, type.stride())), [&] {
      code.CreateStore(index, position);
      code.leave(done);
    });
  });
  code.enter(done);
  return code.get(position);
}

}  // namespace

void insert_member(Code& code, const ir::Node& blamed, const ir::Type& type, Place whole, Place element) {
  if (is_short(type)) return insert_without_branches(code, blamed, type, whole, element);
  llvm::BasicBlock* done = code.block();
  llvm::Value* length = length_of(code, type, whole).value;
  if (!type.is_bag()) code.leave_if(code.CreateICmpNE(find_member(code, type, whole, element), length), done);
  code.check(code.CreateICmpULT(length, code.word(type.length)), blamed, Failure::Full, code.word(type.length));
  llvm::Value* gap = code.cell(length);
  llvm::BasicBlock* head = code.block();
  llvm::BasicBlock* found = code.block();
  code.enter(head);
  code.leave_if(code.CreateIsNull(code.get(gap)), found);
  llvm::Value* earlier = code.plus(code.get(gap), ~Word{0});
  const Place neighbour = slot_at(code, type, whole, earlier);
  code.leave_if(code.CreateNot(precedes(code, type, element, neighbour)), found);
  code.copy(slot_at(code, type, whole, code.get(gap)), neighbour, type.stride());
  code.CreateStore(earlier, gap);
  code.leave(head);
  code.enter(found);
  code.copy(slot_at(code, type, whole, code.get(gap)), element, type.stride());
  code.store(whole, type.header_bits(), code.plus(length, 1));
  code.enter(done);
}

llvm::Value* erase_member(Code& code, const ir::Type& type, Place whole, Place element) {
  if (is_short(type)) return erase_without_branches(code, type, whole, element);
  llvm::Value* position = find_member(code, type, whole, element);
  llvm::Value* is_found = code.CreateICmpNE(position, length_of(code, type, whole).value);
  code.when(is_found, [&] { remove_element(code, type, whole, {position, positions_of(type)}); });
  return is_found;
}

void merge_members(Code& code, const ir::Node& node, ir::Op op, Place left, Place right, Place result) {
  const ir::Type& left_type = *node[0].type;
  const ir::Type& right_type = *node[1].type;
  const ir::Type& type = op == ir::Op::Union ? *node.type : left_type;
  llvm::Value* next_left = code.cell(code.word(0));
  llvm::Value* next_right = code.cell(code.word(0));
  const auto has_more = [&](const ir::Type& list, Place whole, llvm::Value* next) {
    return code.CreateICmpULT(code.get(next), length_of(code, list, whole).value);
  };
  const auto skip = [&](llvm::Value* next) { code.CreateStore(code.plus(code.get(next), 1), next); };
  const auto append = [&](Place element) {
    llvm::Value* length = length_of(code, type, result).value;
    code.copy(slot_at(code, type, result, length), element, type.stride());
    code.store(result, type.header_bits(), code.plus(length, 1));
  };
  const auto left_member = [&] { return slot_at(code, left_type, left, code.get(next_left)); };
  const auto right_member = [&] { return slot_at(code, right_type, right, code.get(next_right)); };

  llvm::BasicBlock* head = code.block();
  llvm::BasicBlock* only_left = code.block();
  llvm::BasicBlock* only_right = code.block();
  llvm::BasicBlock* done = code.block();
  code.enter(head);
  code.when(code.CreateNot(has_more(left_type, left, next_left)), [&] {
    code.leave_if(has_more(right_type, right, next_right), only_right);
    code.leave(done);
  });
  code.leave_if(code.CreateNot(has_more(right_type, right, next_right)), only_left);
  code.leave_if(precedes(code, left_type, right_member(), left_member()), only_right);
  // The union of two bags has the copies of both.
  if (op == ir::Op::Union && type.is_bag()) code.leave(only_left);
  code.leave_if(code.differ(left_member(), right_member(), type.stride()), only_left);
  if (op != ir::Op::Difference) append(left_member());
  skip(next_left);
  skip(next_right);
  code.leave(head);

  code.enter(only_left);
  if (op != ir::Op::Intersection) append(left_member());
  skip(next_left);
  code.leave(head);

  code.enter(only_right);
  if (op == ir::Op::Union) append(right_member());
  if (node.op == ir::Op::Difference && node.number != 0) code.check(code.getFalse(), node, Failure::Assertion);
  skip(next_right);
  code.leave(head);
  code.enter(done);
}

llvm::Value* rank_of_members(Code& code, const ir::Type& type, Place value) {
  llvm::Value* members = code.temporary(type.length * 64).base;
  llvm::Value* length = length_of(code, type, value).value;
  code.repeat(code.word(0), length, [&](llvm::Value* index) {
    code.CreateStore(rank_of(code, *type.element, slot_at(code, type, value, index)), code.word_at(members, index));
  });
  llvm::Value* rank = code.cell(code.word(0));
  code.call_back(rank_members, {code.address_of(&type), members, length, rank});
  return code.get(rank);
}

void store_members_at_rank(Code& code, const ir::Type& type, llvm::Value* rank, Place to) {
  llvm::Value* found = code.temporary((type.length + 1) * 64).base;
  code.call_back(unrank_members, {code.address_of(&type), rank, found});
  code.store(to, type.header_bits(), code.get(found));
  code.repeat(code.word(0), code.get(found), [&](llvm::Value* index) {
    llvm::Value* member = code.get(code.word_at(found, code.plus(index, 1)));
    store_at_rank(code, *type.element, member, slot_at(code, type, to, index));
  });
}

}  // namespace vervet::codegen
