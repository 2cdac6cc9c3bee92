// What a guard requires of the packed state before anything else, such as one value of a program counter.
#pragma once

#include "ir/model.hpp"

namespace vervet::ir {

struct RequiredBits {
  uint64_t offset = 0;
  uint64_t width = 0;
  Word value = 0;

  bool are_in(const Word* state) const { return get_bits(state, offset, width) == value; }
};

/// In a state that lacks these bits, the guard is false for every argument list, and is no error. They have no width
/// if the guard does not start by comparing a variable with a constant.
RequiredBits required_bits(const Node& guard);

}  // namespace vervet::ir
