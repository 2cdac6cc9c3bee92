// Everything that grows with the state space takes its memory from one budget, so that running out is
// an exception that ends in a report, and never the kernel's out-of-memory kill.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory_resource>
#include <utility>
#include <vector>

#include "support/platform/resources.hpp"

namespace vervet {

/// Throws std::bad_alloc rather than let the process grow past its limit.
class MemoryBudget final : public std::pmr::memory_resource {
 public:
  explicit MemoryBudget(size_t process_limit);

  void claim(size_t bytes);
  void release(size_t bytes) { left_ += static_cast<std::ptrdiff_t>(bytes); }
  size_t left() const;

 private:
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* memory, size_t bytes, size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::atomic<std::ptrdiff_t> left_;
};

/// A vector that is paid for from a MemoryBudget.
template <class T>
using BigVector = std::pmr::vector<T>;

/// Zeroed memory, on huge pages once it is large, that grows without being copied.
class Pages {
 public:
  explicit Pages(MemoryBudget& budget, size_t bytes = 0) : budget_(&budget) { grow(bytes); }
  Pages(Pages&& other) noexcept
      : budget_(other.budget_), data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Pages& operator=(Pages&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Pages() { clear(); }

  /// Keeps the contents, perhaps at a new address.
  void grow(size_t bytes);
  /// Gives back the pages past the first `bytes`.
  void shrink(size_t bytes);
  /// Uses small pages, so that the parts that are never touched cost nothing.
  void expect_sparse_use();
  void clear() { shrink(0); }
  size_t size() const { return size_; }
  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  MemoryBudget* budget_;
  void* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace vervet
