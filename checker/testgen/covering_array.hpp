// A covering array: few argument lists, in which every possible combination of values of any `strength` parameters
// occurs. Rows are first added greedily. Then one row after another is removed, and a tabu search (Nurmela, 2004)
// changes the others until they cover what it did. The work is counted and not timed, so the rows are always the same.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

namespace vervet::testgen {

/// Every way to choose `count` of the numbers below `size`, each in ascending order.
std::vector<std::vector<uint32_t>> subsets_of_size(uint32_t size, uint32_t count);

struct CoveringArray {
  /// Argument lists, numbered with the first parameter as the most significant digit.
  std::vector<uint32_t> rows;
  /// No covering array has fewer rows.
  uint32_t lower_bound = 0;
};

/// `sizes` has the number of values of each parameter, and `is_allowed` a flag for each argument list. A combination
/// is possible if an allowed list has it. Throws Stopped once `stop` is set.
CoveringArray covering_array(std::span<const uint32_t> sizes, uint32_t strength, const std::vector<bool>& is_allowed,
                             const std::atomic<bool>* stop = nullptr);

}  // namespace vervet::testgen
