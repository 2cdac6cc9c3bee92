// Generated code for `set[N]` and `bag[N]`: lists whose elements stay in value order, so that equal contents are equal
// bits. An element that is passed in must not lie inside the list that is changed.
#pragma once

#include "codegen/code.hpp"

namespace vervet::codegen {

/// Adds a member. A set that has it already stays as it is.
void insert_member(Code& code, const ir::Node& blamed, const ir::Type& type, Place whole, Place element);
/// Removes one copy of a member, and returns whether there was one.
llvm::Value* erase_member(Code& code, const ir::Type& type, Place whole, Place element);
/// The Union, Intersection or Difference of the node's operands, written over zeros. It takes one pass over both.
void merge_members(Code& code, const ir::Node& node, ir::Op op, Place left, Place right, Place result);

llvm::Value* rank_of_members(Code& code, const ir::Type& type, Place value);
void store_members_at_rank(Code& code, const ir::Type& type, llvm::Value* rank, Place to);

}  // namespace vervet::codegen
