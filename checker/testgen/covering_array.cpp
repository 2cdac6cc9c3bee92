#include "testgen/covering_array.hpp"

#include <algorithm>
#include <utility>

namespace vervet::testgen {
namespace {

/// Most of this is for the rows, which each hold a combination of every group.
constexpr size_t bytes_per_combination = 64;

}  // namespace

CoveringArray::CoveringArray(std::span<const Parameter> parameters, uint32_t strength, AllowedLists& allowed,
                             Budget& budget)
    : reservation_(budget, count_combinations(parameters, strength) * bytes_per_combination),
      combinations_(parameters, strength),
      allowed_(allowed),
      budget_(budget),
      uses_(parameters.size()),
      count_(combinations_.size()),
      wanted_(parameters.size()) {
  for (uint32_t group = 0; group < combinations_.groups(); ++group) {
    uint32_t stride = 1;
    for (const uint32_t column : combinations_.group(group)) {
      uses_[column].push_back({group, stride});
      stride *= parameters[column].size;
    }
  }
}

void CoveringArray::extend() {
  ArgumentList list(width());
  const auto draw = [&] {
    for (uint32_t column = 0; column < width(); ++column) list[column] = below(combinations_.sizes()[column]);
  };
  draw();
  for (uint32_t group = 0; group < combinations_.groups(); ++group) {
    uint32_t possible = 0;
    const Range numbers = combinations_.numbers(group);
    for (uint32_t combination = numbers.begin; combination < numbers.end; ++combination) {
      if (count_[combination] == 0) {
        budget_.throw_if_stopped();
        const std::span<const uint32_t> fixed = combinations_.put(combination, list);
        if (!allowed_.complete(fixed, list)) continue;
        add_row(list, fixed);
        draw();
      }
      ++possible;
    }
    // Each combination of a group needs its own row.
    lower_bound_ = std::max(lower_bound_, possible);
  }
  keep_rows();
}

void CoveringArray::minimise() {
  own_count_ = 1;
  work_ = allowed_.work = 0;
  position_.resize(count_.size());
  while (rows_.size() > lower_bound_ && cover_with_a_row_less()) keep_rows();
  rows_ = {};
}

void CoveringArray::keep_rows() {
  best_.resize(rows_.size());
  std::ranges::transform(rows_, best_.begin(), &Row::values);
}

void CoveringArray::cover(uint32_t combination) {
  // One that could not be completed was never missed, and a row may have it by chance.
  if (count_[combination]++ > 0 || missing_.empty() || position_[combination] == 0) return;
  const uint32_t position = position_[combination];
  position_[missing_.back()] = position;
  missing_[position - 1] = missing_.back();
  missing_.pop_back();
}

void CoveringArray::uncover(uint32_t combination) {
  if (--count_[combination] > 0) return;
  missing_.push_back(combination);
  position_[combination] = static_cast<uint32_t>(missing_.size());
}

/// How many more combinations are covered once the row has the cell.
int64_t CoveringArray::gain(const Row& row, Cell cell) {
  const uint32_t shift = cell.value - row.values[cell.column];
  int64_t total = 0;
  for (const Use use : uses_[cell.column]) {
    const uint32_t combination = row.combinations[use.group];
    total += (count_[combination + (shift * use.stride)] == 0 ? 1 : 0) - (count_[combination] == own_count_ ? 1 : 0);
  }
  work_ += uses_[cell.column].size();
  return total;
}

bool CoveringArray::allows(Row& row, Cell cell) {
  const uint32_t before = std::exchange(row.values[cell.column], cell.value);
  const bool is_allowed = allowed_.allows(row.values);
  row.values[cell.column] = before;
  return is_allowed;
}

void CoveringArray::set(Row& row, Cell cell) {
  const uint32_t shift = cell.value - row.values[cell.column];
  if (shift == 0) return;
  row.values[cell.column] = cell.value;
  for (const Use use : uses_[cell.column]) {
    uint32_t& combination = row.combinations[use.group];
    if (own_count_ > 0) uncover(combination);
    combination += shift * use.stride;
    if (own_count_ > 0) cover(combination);
  }
  work_ += uses_[cell.column].size();
}

/// Gives each column but the fixed ones the value that covers the most, of those that it tries.
void CoveringArray::add_row(const ArgumentList& list, std::span<const uint32_t> fixed) {
  constexpr uint32_t most_values_tried = 256;
  Row row{.values = list, .tabu_until = std::vector<uint64_t>(width())};
  row.combinations.reserve(combinations_.groups());
  for (uint32_t group = 0; group < combinations_.groups(); ++group)
    row.combinations.push_back(combinations_.number_in(group, list));
  for (uint32_t column = 0; column < width(); ++column) {
    if (std::ranges::count(fixed, column) > 0) continue;
    budget_.throw_if_stopped();
    const uint32_t size = combinations_.sizes()[column];
    for (uint32_t offset = 1; offset < std::min(size, most_values_tried); ++offset) {
      const Cell cell{column, (list[column] + offset) % size};
      if (gain(row, cell) > 0 && allows(row, cell)) set(row, cell);
    }
  }
  for (const uint32_t combination : row.combinations) cover(combination);
  rows_.push_back(std::move(row));
}

bool CoveringArray::cover_with_a_row_less() {
  constexpr uint64_t most_work = 200'000'000;
  constexpr uint64_t work_per_combination = 200'000;
  const uint64_t limit = std::min(most_work, work_per_combination * count_.size());
  const auto covered_alone = [&](const Row& row) {
    return std::ranges::count_if(row.combinations, [&](uint32_t combination) { return count_[combination] == 1; });
  };
  std::vector<ptrdiff_t> losses(rows_.size());
  std::ranges::transform(rows_, losses.begin(), covered_alone);
  const auto spare = rows_.begin() + (std::ranges::min_element(losses) - losses.begin());
  work_ += rows_.size() * (combinations_.groups() + width());
  for (const uint32_t combination : spare->combinations) uncover(combination);
  rows_.erase(spare);
  while (!missing_.empty() && work() < limit) {
    budget_.throw_if_stopped();
    cover_somehow(missing_[below(missing_.size())]);
  }
  return missing_.empty() && work() < 2 * limit;
}

/// Makes the best change to one cell that covers the combination and is not tabu, or else changes any row as it must.
void CoveringArray::cover_somehow(uint32_t combination) {
  constexpr uint32_t moves_per_jump = 1000;
  constexpr uint32_t longest_tenure = 2;
  const std::span<const uint32_t> columns = combinations_.put(combination, wanted_);
  ++moves_;
  work_ += rows_.size() * columns.size();
  Row* best = nullptr;
  Cell best_cell;
  int64_t best_gain = INT64_MIN;
  uint32_t ties = 0;
  bool is_any_tabu = false;
  for (Row& row : rows_) {
    const auto differs = [&](uint32_t column) { return row.values[column] != wanted_[column]; };
    if (std::ranges::count_if(columns, differs) != 1) continue;
    const uint32_t column = *std::ranges::find_if(columns, differs);
    const Cell cell{column, wanted_[column]};
    if (row.tabu_until[column] > moves_) {
      is_any_tabu = true;
      continue;
    }
    const int64_t own = gain(row, cell);
    if (own < best_gain || !allows(row, cell)) continue;
    if (own > best_gain) ties = 0;
    if (below(++ties) != 0) continue;
    best = &row;
    best_cell = cell;
    best_gain = own;
  }
  if (best == nullptr && is_any_tabu) return;
  if (best != nullptr && moves_ % moves_per_jump != 0) {
    set(*best, best_cell);
    best->tabu_until[best_cell.column] = moves_ + 2 + below(longest_tenure);
    return;
  }
  Row& row = rows_[below(rows_.size())];
  ArgumentList list = row.values;
  if (!allowed_.complete(combinations_.put(combination, list), list)) return;
  for (uint32_t column = 0; column < width(); ++column) set(row, {column, list[column]});
}

}  // namespace vervet::testgen
