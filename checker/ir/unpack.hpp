// From packed bits and ranks to values that can be shown.
#pragma once

#include "ir/type.hpp"

namespace vervet::ir {

Value unpack(const Type& type, const Word* words, uint64_t offset = 0);
Value value_at_rank(const Type& type, uint64_t rank);

}  // namespace vervet::ir
