// Numbers the combinations of an action's arguments. A *group* is a set of `strength` parameters, or all of them where
// there are fewer. A *combination* has a value for each parameter of one group.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "system/signature.hpp"

namespace vervet::testgen {

/// How many combinations the parameters have, whether or not a guard allows them. It stops counting at UINT32_MAX.
uint64_t count_combinations(std::span<const Parameter> parameters, uint32_t strength);
/// Throws InputError if the action has too many to cover.
void check_combinations(const ActionInfo& action, uint32_t strength);

class Combinations {
 public:
  Combinations(std::span<const Parameter> parameters, uint32_t strength);

  uint32_t size() const { return first_.back(); }
  uint32_t groups() const { return static_cast<uint32_t>(first_.size() - 1); }
  /// Its parameters, in ascending order.
  std::span<const uint32_t> group(uint32_t index) const {
    return std::span(members_).subspan(size_t{index} * strength_, strength_);
  }
  /// The combinations of a group have consecutive numbers, with its first parameter as the least significant digit.
  Range numbers(uint32_t index) const { return {first_[index], first_[index + 1]}; }
  /// The combination that an argument list has in a group.
  uint32_t number_in(uint32_t index, std::span<const uint32_t> ranks) const;
  /// Gives an argument list the values of a combination, and returns the parameters that those belong to.
  std::span<const uint32_t> put(uint32_t combination, std::span<uint32_t> ranks) const;
  const std::vector<uint32_t>& sizes() const { return sizes_; }

 private:
  std::vector<uint32_t> sizes_;
  uint32_t strength_;
  std::vector<uint32_t> members_;
  std::vector<uint32_t> first_{0};
};

}  // namespace vervet::testgen
