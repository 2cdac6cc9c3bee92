#include "ir/combinations.hpp"

#include <algorithm>

#include "ir/limits.hpp"

namespace vervet::ir {
namespace {

/// The ways to pick `size` members among `values` values, or UINT64_MAX.
uint64_t count_picks(const Type& type, uint64_t values, uint64_t size) {
  __extension__ using Wide = unsigned __int128;
  if (size == 0) return 1;
  const Wide total = Wide{values} + (type.is_bag() ? size - 1 : 0);
  if (total < size) return 0;
  Wide ways = 1;
  for (Wide i = 0; i < std::min<Wide>(size, total - size); ++i) {
    ways = ways * (total - i) / (i + 1);
    if (ways >= UINT64_MAX) return UINT64_MAX;
  }
  return static_cast<uint64_t>(ways);
}

/// The ways to pick `size` members, of which none is less than `least`.
uint64_t count_from(const Type& type, uint64_t least, uint64_t size) {
  return count_picks(type, type.element->count - least, size);
}

uint64_t least_after(const Type& type, uint64_t member) { return type.is_bag() ? member : member + 1; }

}  // namespace

uint64_t count_combinations(const Type& type) {
  const uint64_t values = type.element->count;
  const uint64_t largest = type.is_bag() && values > 0 ? type.length : std::min(type.length, values);
  // Past the limit, the type is about to be refused.
  if (largest > limits::value_bits) return UINT64_MAX;
  uint64_t total = 0;
  for (uint64_t size = 0; size <= largest && total != UINT64_MAX; ++size)
    total = saturating_add(total, count_from(type, 0, size));
  return total;
}

uint64_t rank_of_combination(const Type& type, std::span<const uint64_t> members) {
  uint64_t rank = 0;
  for (uint64_t size = 0; size < members.size(); ++size) rank += count_from(type, 0, size);
  uint64_t least = 0;
  uint64_t left = members.size();
  for (const uint64_t member : members) {
    rank += count_from(type, least, left) - count_from(type, member, left);
    least = least_after(type, member);
    --left;
  }
  return rank;
}

std::vector<uint64_t> combination_at(const Type& type, uint64_t rank) {
  uint64_t left = 0;
  for (; rank >= count_from(type, 0, left); ++left) rank -= count_from(type, 0, left);
  std::vector<uint64_t> members;
  for (uint64_t least = 0; left > 0; --left) {
    const uint64_t all = count_from(type, least, left);
    // The member is the greatest value before which no more than `rank` combinations start.
    uint64_t member = least;
    for (uint64_t beyond = type.element->count; beyond - member > 1;) {
      const uint64_t middle = member + ((beyond - member) / 2);
      (all - count_from(type, middle, left) <= rank ? member : beyond) = middle;
    }
    rank -= all - count_from(type, member, left);
    members.push_back(member);
    least = least_after(type, member);
  }
  return members;
}

}  // namespace vervet::ir
