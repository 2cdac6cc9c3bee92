#include "support/platform/virtual_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace vervet {

size_t mapped_size(size_t bytes) {
  const size_t unit = bytes >= huge_page_bytes ? huge_page_bytes : static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return (bytes + unit - 1) / unit * unit;
}

void* map_pages(size_t bytes) {
  // Huge pages need an aligned address, so this maps more than it needs and trims both ends.
  const size_t slack = bytes >= huge_page_bytes ? huge_page_bytes : 0;
  void* mapping = mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  if (slack == 0) return mapping;
  const size_t lead = -reinterpret_cast<uintptr_t>(mapping) % huge_page_bytes;
  char* aligned = static_cast<char*>(mapping) + lead;
  unmap_pages(mapping, lead);
  unmap_pages(aligned + bytes, slack - lead);
  madvise(aligned, bytes, MADV_HUGEPAGE);
  return aligned;
}

void* remap_pages(void* pages, size_t old_bytes, size_t new_bytes) {
  void* place = map_pages(new_bytes);
  if (place == nullptr) return nullptr;
  if (old_bytes < huge_page_bytes) {
    // Small pages that were moved would stay small, so these are copied.
    std::copy_n(static_cast<char*>(pages), old_bytes, static_cast<char*>(place));
    unmap_pages(pages, old_bytes);
  } else if (mremap(pages, old_bytes, new_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place) == MAP_FAILED) {
    unmap_pages(place, new_bytes);
    return nullptr;
  }
  return place;
}

void unmap_pages(void* pages, size_t bytes) {
  if (bytes > 0) munmap(pages, bytes);
}

void avoid_huge_pages(void* pages, size_t bytes) { madvise(pages, bytes, MADV_NOHUGEPAGE); }

}  // namespace vervet
