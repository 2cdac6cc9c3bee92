// The one order of a multiset's slots, which makes equal multisets equal bits.
#pragma once

#include "ir/type.hpp"

namespace vervet::ir {

/// Sorts the multiset that starts at bit `offset`. Multisets inside its elements must be sorted already.
void sort_multiset(Word* words, uint64_t offset, const Type& type);

}  // namespace vervet::ir
