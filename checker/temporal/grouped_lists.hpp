// A list for each number from 0, all in one array (compressed sparse rows).
#pragma once

#include <numeric>
#include <span>

#include "support/memory.hpp"

namespace vervet::temporal {

template <class T>
class GroupedLists {
 public:
  /// `fill(add)` calls `add(group, item)` for every item. It is run twice: to count the items, and then to place them.
  template <class Fill>
  GroupedLists(size_t groups, MemoryBudget& memory, const Fill& fill) : first_(groups + 1, &memory), items_(&memory) {
    fill([&](size_t group, const T&) { ++first_[group]; });
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    items_.resize(first_.back());
    fill([&](size_t group, const T& item) { items_[--first_[group]] = item; });
  }

  std::span<const T> operator[](size_t group) const {
    return {items_.data() + first_[group], items_.data() + first_[group + 1]};
  }
  size_t item_count() const { return items_.size(); }
  void prefetch_place(size_t group) const { __builtin_prefetch(&first_[group]); }

 private:
  BigVector<uint64_t> first_;
  BigVector<T> items_;
};

}  // namespace vervet::temporal
