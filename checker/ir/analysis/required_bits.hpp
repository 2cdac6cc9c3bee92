// What a guard requires of the packed state before anything else, such as one value of a program counter.
#pragma once

#include <boost/dynamic_bitset.hpp>
#include <optional>
#include <vector>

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

/// A guard that starts by asking whether an argument is in a large set of bits, as that of `deliver(m in net)` does.
/// For each argument list, one bit of the state must then be set.
class RequiredMember {
 public:
  static std::optional<RequiredMember> of(const Action& action);

  /// The first run of argument lists, among these, whose bits are set. If there is none, it is empty and at their end.
  Range first_possible(Range lists, const boost::dynamic_bitset<Word>& state) const;

 private:
  /// A parameter, as a digit of the number of an argument list.
  struct Digit {
    uint64_t lists_per_value = 1;
    uint64_t values = 1;
    /// How far the required bit moves from one value to the next.
    uint64_t stride = 1;

    uint64_t in(uint64_t list) const { return list / lists_per_value % values; }
  };

  static std::optional<Digit> digit_for(const Node& argument, const Type& type, const Function& effect);
  bool locate(const Node& place, const Function& effect);

  Digit member_;
  /// The set starts here, if these indices have their first values.
  uint64_t offset_ = 0;
  std::vector<Digit> indices_;
};

}  // namespace vervet::ir
