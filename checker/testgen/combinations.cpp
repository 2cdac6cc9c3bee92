#include "testgen/combinations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "support/text.hpp"

namespace vervet::testgen {

uint64_t count_combinations(std::span<const Parameter> parameters, uint32_t strength) {
  std::vector<uint64_t> of_size(std::min<size_t>(strength, parameters.size()) + 1);
  of_size[0] = 1;
  for (const Parameter& parameter : parameters) {
    for (size_t size = of_size.size() - 1; size > 0; --size)
      of_size[size] = std::min<uint64_t>(of_size[size] + (of_size[size - 1] * parameter.size), UINT32_MAX);
  }
  return of_size.back();
}

void check_combinations(const ActionInfo& action, uint32_t strength) {
  constexpr uint64_t most_combinations = uint64_t{1} << 24;
  if (count_combinations(action.parameters, strength) <= most_combinations) return;
  throw InputError(action.where,
                   fmt::format("'{}' has more combinations of {} arguments than the limit of {}", action.name, strength,
                               with_commas(most_combinations)),
                   strength > 2 ? "lower --strength, or give its parameters fewer values"
                                : "give its parameters fewer values, or test with --monkey");
}

Combinations::Combinations(std::span<const Parameter> parameters, uint32_t strength)
    : strength_(std::min(strength, static_cast<uint32_t>(parameters.size()))) {
  for (const Parameter& parameter : parameters) sizes_.push_back(parameter.size);
  std::vector<uint32_t> group(strength_);
  std::iota(group.begin(), group.end(), 0U);
  while (true) {
    members_.insert(members_.end(), group.begin(), group.end());
    uint32_t count = 1;
    for (const uint32_t parameter : group) count *= sizes_[parameter];
    first_.push_back(first_.back() + count);
    uint32_t moved = strength_;
    while (moved > 0 && group[moved - 1] == sizes_.size() - strength_ + moved - 1) --moved;
    if (moved == 0) return;
    std::iota(group.begin() + moved - 1, group.end(), group[moved - 1] + 1);
  }
}

uint32_t Combinations::number_in(uint32_t index, std::span<const uint32_t> ranks) const {
  const uint32_t* members = members_.data() + (size_t{index} * strength_);
  uint32_t number = 0;
  for (uint32_t i = strength_; i-- > 0;) number = (number * sizes_[members[i]]) + ranks[members[i]];
  return first_[index] + number;
}

std::span<const uint32_t> Combinations::put(uint32_t combination, std::span<uint32_t> ranks) const {
  const auto index = static_cast<uint32_t>(std::ranges::upper_bound(first_, combination) - first_.begin()) - 1;
  uint32_t rest = combination - first_[index];
  for (const uint32_t parameter : group(index)) {
    ranks[parameter] = rest % sizes_[parameter];
    rest /= sizes_[parameter];
  }
  return group(index);
}

}  // namespace vervet::testgen
