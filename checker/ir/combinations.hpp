// Numbers the values of a `set[N]` or a `bag[N]` in value order: smaller ones first, and then by their members. This is
// the combinatorial number system (Knuth, The Art of Computer Programming, section 7.2.1.3).
#pragma once

#include "ir/type.hpp"

namespace vervet::ir {

/// How many values the type has, or UINT64_MAX where they are too many. The other two functions need fewer.
uint64_t count_combinations(const Type& type);
/// `members` are ranks in the element type, in rising order.
uint64_t rank_of_combination(const Type& type, std::span<const uint64_t> members);
std::vector<uint64_t> combination_at(const Type& type, uint64_t rank);

}  // namespace vervet::ir
