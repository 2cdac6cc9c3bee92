// A covering array: few argument lists, in which every possible combination of values of any `strength` parameters
// occurs. Rows are first added greedily. Then one row after another is removed, and a tabu search (Nurmela, 2004)
// changes the others until they cover what it did. The work is counted and not timed, so the rows are always the same.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/budget.hpp"
#include "support/random.hpp"
#include "testgen/combinations.hpp"
#include "testgen/coverage_graph.hpp"

namespace vervet::testgen {

/// The rank of each argument.
using ArgumentList = std::vector<uint32_t>;

/// Which argument lists may be rows.
class AllowedLists {
 public:
  AllowedLists() = default;
  AllowedLists(const AllowedLists&) = delete;
  AllowedLists& operator=(const AllowedLists&) = delete;
  virtual ~AllowedLists() = default;

  virtual bool allows(const ArgumentList& list) = 0;
  /// Makes the list an allowed one without changing the `fixed` parameters, or returns false.
  virtual bool complete(std::span<const uint32_t> fixed, ArgumentList& list) = 0;

  /// What the calls so far have cost, in steps of about a memory access.
  uint64_t work = 0;
};

/// Its functions throw Stopped and std::bad_alloc, as the budget says.
class CoveringArray {
 public:
  CoveringArray(std::span<const Parameter> parameters, uint32_t strength, AllowedLists& allowed, Budget& budget);

  /// Adds rows for the combinations that have none, and can be completed. Call it again if more lists become allowed.
  void extend();
  /// Covers the same combinations with fewer rows. Nothing may be added afterwards.
  void minimise();
  const std::vector<ArgumentList>& lists() const { return best_; }
  /// No rows that have the same combinations are fewer.
  uint32_t lower_bound() const { return lower_bound_; }

 private:
  struct Row {
    ArgumentList values;
    /// Its combination in each group.
    std::vector<uint32_t> combinations;
    /// For each column, the move from which it may change again.
    std::vector<uint64_t> tabu_until;
  };
  /// A group that has a column, and by how much the number of a combination grows with that column's value.
  struct Use {
    uint32_t group = 0;
    uint32_t stride = 0;
  };
  struct Cell {
    uint32_t column = 0;
    uint32_t value = 0;
  };

  uint32_t width() const { return static_cast<uint32_t>(uses_.size()); }
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_.below(limit)); }
  uint64_t work() const { return work_ + allowed_.work; }
  void keep_rows();
  void cover(uint32_t combination);
  void uncover(uint32_t combination);
  int64_t gain(const Row& row, Cell cell);
  bool allows(Row& row, Cell cell);
  void set(Row& row, Cell cell);
  void add_row(const ArgumentList& list, std::span<const uint32_t> fixed);
  bool cover_with_a_row_less();
  void cover_somehow(uint32_t combination);

  MemoryReservation reservation_;
  Combinations combinations_;
  AllowedLists& allowed_;
  Budget& budget_;
  std::vector<std::vector<Use>> uses_;
  std::vector<Row> rows_;
  std::vector<ArgumentList> best_;
  uint32_t lower_bound_ = 0;
  /// For each combination, how many rows have it. A row that is being added is not counted, so `own_count_` is 0.
  std::vector<uint32_t> count_;
  uint32_t own_count_ = 0;
  /// The combinations that have lost their last row, and where each is in that list, counted from 1.
  std::vector<uint32_t> missing_;
  std::vector<uint32_t> position_;
  ArgumentList wanted_;
  Random random_{0, "covering array"};
  uint64_t moves_ = 0;
  uint64_t work_ = 0;
};

}  // namespace vervet::testgen
