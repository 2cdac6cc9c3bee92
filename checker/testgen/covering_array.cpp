#include "testgen/covering_array.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "support/budget.hpp"
#include "support/random.hpp"

namespace vervet::testgen {
namespace {

/// A *tuple* is a value for each of `strength` columns.
class ArraySearch {
 public:
  ArraySearch(std::span<const uint32_t> sizes, uint32_t strength, const std::vector<bool>& is_allowed,
              const std::atomic<bool>* stop)
      : sizes_(sizes),
        is_allowed_(is_allowed),
        stop_(stop),
        groups_(subsets_of_size(width(), strength)),
        uses_(width()),
        place_value_(width(), 1) {
    for (uint32_t column = width() - 1; column > 0; --column)
      place_value_[column - 1] = place_value_[column] * sizes[column];
    for (uint32_t group = 0; group < groups_.size(); ++group) {
      uint32_t tuples = 1;
      for (const uint32_t column : groups_[group]) {
        uses_[column].push_back({group, tuples});
        tuples *= sizes[column];
      }
      first_tuple_.push_back(first_tuple_.back() + tuples);
    }
    count_.resize(first_tuple_.back());
    position_.resize(count_.size());
  }

  CoveringArray run() && {
    CoveringArray best{.lower_bound = add_rows_greedily()};
    work_ = 0;
    do {
      best.rows.clear();
      for (const Row& row : rows_) best.rows.push_back(row.list);
    } while (rows_.size() > best.lower_bound && cover_with_a_row_less());
    std::ranges::sort(best.rows);
    return best;
  }

 private:
  struct Row {
    uint32_t list = 0;
    std::vector<uint32_t> values;
    /// Its tuple in each group.
    std::vector<uint32_t> tuples;
    /// For each column, the move from which it may change again.
    std::vector<uint64_t> tabu_until;
  };
  /// A group that has a column, and by how much the number of a tuple grows with that column's value.
  struct Use {
    uint32_t group = 0;
    uint32_t stride = 0;
  };
  struct Cell {
    uint32_t column = 0;
    uint32_t value = 0;
  };

  uint32_t width() const { return static_cast<uint32_t>(sizes_.size()); }
  uint32_t below(size_t limit) { return static_cast<uint32_t>(random_.below(limit)); }
  uint32_t value_in(uint32_t list, uint32_t column) const { return list / place_value_[column] % sizes_[column]; }
  uint32_t list_with(uint32_t list, uint32_t old_value, Cell cell) const {
    return list + ((cell.value - old_value) * place_value_[cell.column]);
  }

  void list_cells(uint32_t tuple, std::vector<Cell>& cells) const {
    const auto group = static_cast<size_t>(std::ranges::upper_bound(first_tuple_, tuple) - first_tuple_.begin()) - 1;
    uint32_t rest = tuple - first_tuple_[group];
    cells.clear();
    for (const uint32_t column : groups_[group]) {
      cells.push_back({column, rest % sizes_[column]});
      rest /= sizes_[column];
    }
  }

  void cover(uint32_t tuple) {
    if (count_[tuple]++ > 0 || missing_.empty()) return;
    position_[missing_.back()] = position_[tuple];
    missing_[position_[tuple]] = missing_.back();
    missing_.pop_back();
  }

  void uncover(uint32_t tuple) {
    if (--count_[tuple] > 0) return;
    position_[tuple] = static_cast<uint32_t>(missing_.size());
    missing_.push_back(tuple);
  }

  /// How many more tuples are covered once the row has the cell.
  int64_t gain(const Row& row, Cell cell) {
    const uint32_t shift = cell.value - row.values[cell.column];
    int64_t total = 0;
    for (const Use use : uses_[cell.column]) {
      const uint32_t tuple = row.tuples[use.group];
      total += (count_[tuple + (shift * use.stride)] == 0 ? 1 : 0) - (count_[tuple] == own_count_ ? 1 : 0);
    }
    work_ += uses_[cell.column].size();
    return total;
  }

  void set(Row& row, Cell cell) {
    const uint32_t shift = cell.value - row.values[cell.column];
    if (shift == 0) return;
    row.list = list_with(row.list, row.values[cell.column], cell);
    row.values[cell.column] = cell.value;
    for (const Use use : uses_[cell.column]) {
      uint32_t& tuple = row.tuples[use.group];
      if (own_count_ > 0) uncover(tuple);
      tuple += shift * use.stride;
      if (own_count_ > 0) cover(tuple);
    }
    work_ += uses_[cell.column].size();
  }

  void set_list(Row& row, uint32_t list) {
    for (uint32_t column = 0; column < width(); ++column) set(row, {column, value_in(list, column)});
  }

  /// An allowed list with these cells. The other columns count upwards from their values in `near`.
  std::optional<uint32_t> complete(const std::vector<Cell>& cells, uint32_t near) {
    std::vector<Cell> free;
    for (const Cell cell : cells) near = list_with(near, value_in(near, cell.column), cell);
    for (uint32_t column = 0; column < width(); ++column) {
      if (std::ranges::count(cells, column, &Cell::column) == 0) free.push_back({column, value_in(near, column)});
    }
    for (uint32_t list = near; true; ++work_) {
      if (is_allowed_[list]) return list;
      for (auto digit = free.rbegin(); digit != free.rend(); ++digit) {
        const uint32_t old_value = digit->value;
        digit->value = old_value + 1 == sizes_[digit->column] ? 0 : old_value + 1;
        list = list_with(list, old_value, *digit);
        if (digit->value != 0) break;
      }
      if (list == near) return std::nullopt;
    }
  }

  /// Returns the most possible tuples that one group has, since each of them needs its own row.
  uint32_t add_rows_greedily() {
    uint32_t most = 0;
    std::vector<Cell> cells;
    for (size_t group = 0; group < groups_.size(); ++group) {
      uint32_t possible = 0;
      for (uint32_t tuple = first_tuple_[group]; tuple < first_tuple_[group + 1]; ++tuple) {
        throw_if_set(stop_);
        if (count_[tuple] == 0) {
          list_cells(tuple, cells);
          if (const auto list = complete(cells, below(is_allowed_.size()))) add_row(*list, cells);
        }
        possible += count_[tuple] > 0 ? 1U : 0U;
      }
      most = std::max(most, possible);
    }
    own_count_ = 1;
    return most;
  }

  /// Gives each column but the fixed ones the value that covers the most.
  void add_row(uint32_t list, const std::vector<Cell>& fixed) {
    Row row{.values = std::vector<uint32_t>(width()),
            .tuples = {first_tuple_.begin(), first_tuple_.end() - 1},
            .tabu_until = std::vector<uint64_t>(width())};
    set_list(row, list);
    for (uint32_t column = 0; column < width(); ++column) {
      if (std::ranges::count(fixed, column, &Cell::column) > 0) continue;
      for (Cell cell{column, 0}; cell.value < sizes_[column]; ++cell.value) {
        if (is_allowed_[list_with(row.list, row.values[column], cell)] && gain(row, cell) > 0) set(row, cell);
      }
    }
    for (const uint32_t tuple : row.tuples) cover(tuple);
    rows_.push_back(std::move(row));
  }

  bool cover_with_a_row_less() {
    constexpr uint64_t most_work = 200'000'000;
    constexpr uint64_t work_per_tuple = 200'000;
    const auto covered_alone = [&](const Row& row) {
      return std::ranges::count_if(row.tuples, [&](uint32_t tuple) { return count_[tuple] == 1; });
    };
    const auto spare = std::ranges::min_element(rows_, {}, covered_alone);
    work_ += rows_.size() * groups_.size();
    for (const uint32_t tuple : spare->tuples) uncover(tuple);
    rows_.erase(spare);
    const uint64_t limit = std::min(most_work, work_per_tuple * count_.size());
    while (!missing_.empty() && work_ < limit) {
      throw_if_set(stop_);
      cover_somehow(missing_[below(missing_.size())]);
    }
    return missing_.empty() && work_ < 2 * limit;
  }

  /// Makes the best change to one cell that covers the tuple and is not tabu, or else changes any row as it must.
  void cover_somehow(uint32_t tuple) {
    constexpr uint32_t moves_per_jump = 1000;
    constexpr uint32_t longest_tenure = 2;
    list_cells(tuple, cells_);
    ++moves_;
    work_ += rows_.size() * cells_.size();
    Row* best = nullptr;
    Cell best_cell;
    int64_t best_gain = INT64_MIN;
    uint32_t ties = 0;
    bool is_any_tabu = false;
    for (Row& row : rows_) {
      const auto differs = [&](Cell cell) { return row.values[cell.column] != cell.value; };
      if (std::ranges::count_if(cells_, differs) != 1) continue;
      const Cell cell = *std::ranges::find_if(cells_, differs);
      if (!is_allowed_[list_with(row.list, row.values[cell.column], cell)]) continue;
      if (row.tabu_until[cell.column] > moves_) {
        is_any_tabu = true;
        continue;
      }
      const int64_t own = gain(row, cell);
      if (own > best_gain) ties = 0;
      if (own < best_gain || below(++ties) != 0) continue;
      best = &row;
      best_cell = cell;
      best_gain = own;
    }
    if (best == nullptr && is_any_tabu) return;
    if (best == nullptr || moves_ % moves_per_jump == 0) {
      Row& row = rows_[below(rows_.size())];
      return set_list(row, complete(cells_, row.list).value_or(row.list));
    }
    set(*best, best_cell);
    best->tabu_until[best_cell.column] = moves_ + 2 + below(longest_tenure);
  }

  std::span<const uint32_t> sizes_;
  const std::vector<bool>& is_allowed_;
  const std::atomic<bool>* stop_;
  /// Each group is a set of `strength` columns, and its tuples have consecutive numbers.
  std::vector<std::vector<uint32_t>> groups_;
  std::vector<uint32_t> first_tuple_{0};
  std::vector<std::vector<Use>> uses_;
  std::vector<uint32_t> place_value_;
  std::vector<Row> rows_;
  /// For each tuple, how many rows have it. A row that is still being chosen is not counted, so `own_count_` is 0.
  std::vector<uint32_t> count_;
  uint32_t own_count_ = 0;
  /// The tuples that have lost their last row, and where each is in that list.
  std::vector<uint32_t> missing_;
  std::vector<uint32_t> position_;
  std::vector<Cell> cells_;
  Random random_{0, "covering array"};
  uint64_t moves_ = 0;
  uint64_t work_ = 0;
};

}  // namespace

std::vector<std::vector<uint32_t>> subsets_of_size(uint32_t size, uint32_t count) {
  std::vector<std::vector<uint32_t>> subsets;
  std::vector<uint32_t> subset(count);
  std::iota(subset.begin(), subset.end(), 0U);
  while (count <= size) {
    subsets.push_back(subset);
    uint32_t moved = count;
    while (moved > 0 && subset[moved - 1] == size - count + moved - 1) --moved;
    if (moved == 0) break;
    std::iota(subset.begin() + moved - 1, subset.end(), subset[moved - 1] + 1);
  }
  return subsets;
}

CoveringArray covering_array(std::span<const uint32_t> sizes, uint32_t strength, const std::vector<bool>& is_allowed,
                             const std::atomic<bool>* stop) {
  return ArraySearch(sizes, strength, is_allowed, stop).run();
}

}  // namespace vervet::testgen
