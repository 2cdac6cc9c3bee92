#include "support/memory.hpp"

#include <algorithm>
#include <cstdint>
#include <new>

#include "support/platform/virtual_memory.hpp"

namespace vervet {

MemoryBudget::MemoryBudget(size_t process_limit) {
  // This much is set aside for what is not counted: the optimiser, each thread's buffers and the report.
  constexpr size_t uncounted = size_t{24} << 20;
  constexpr size_t least = size_t{1} << 20;
  const size_t limit = std::min<size_t>(process_limit, PTRDIFF_MAX);
  const size_t room = limit - std::min(limit, resident_memory());
  left_ = static_cast<std::ptrdiff_t>(std::max(least, room - std::min(uncounted, room / 4 * 3)));
}

void MemoryBudget::claim(size_t bytes) {
  if (bytes > size_t{PTRDIFF_MAX}) throw std::bad_alloc();
  const auto wanted = static_cast<std::ptrdiff_t>(bytes);
  if (left_.fetch_sub(wanted) >= wanted) return;
  release(bytes);
  throw std::bad_alloc();
}

size_t MemoryBudget::left() const { return static_cast<size_t>(std::max<std::ptrdiff_t>(0, left_)); }

void* MemoryBudget::do_allocate(size_t bytes, size_t alignment) {
  if (bytes < huge_page_bytes) {
    claim(bytes);
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  claim(mapped_size(bytes));
  if (void* memory = map_pages(mapped_size(bytes))) return memory;
  release(mapped_size(bytes));
  throw std::bad_alloc();
}

void MemoryBudget::do_deallocate(void* memory, size_t bytes, size_t alignment) {
  if (bytes < huge_page_bytes) {
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
    release(bytes);
  } else {
    unmap_pages(memory, mapped_size(bytes));
    release(mapped_size(bytes));
  }
}

void Pages::grow(size_t bytes) {
  bytes = mapped_size(bytes);
  if (bytes <= size_) return;
  budget_->claim(bytes - size_);
  void* grown = remap_pages(data_, size_, bytes);
  if (grown == nullptr) {
    budget_->release(bytes - size_);
    throw std::bad_alloc();
  }
  data_ = grown;
  size_ = bytes;
}

void Pages::expect_sparse_use() { avoid_huge_pages(data_, size_); }

void Pages::shrink(size_t bytes) {
  bytes = mapped_size(bytes);
  if (bytes >= size_) return;
  unmap_pages(as<char>() + bytes, size_ - bytes);
  budget_->release(size_ - bytes);
  size_ = bytes;
  if (bytes == 0) data_ = nullptr;
}

}  // namespace vervet
