// The one order of the slots of a multiset or a sorted list, which makes equal contents equal bits.
#pragma once

#include "ir/type.hpp"

namespace vervet::ir {

/// Sorts the multiset or sorted list that starts at bit `offset`. Those inside its elements must be sorted already.
void sort_multiset(Word* words, uint64_t offset, const Type& type);

}  // namespace vervet::ir
