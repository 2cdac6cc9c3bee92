// Zeroed pages straight from the kernel. Large mappings use huge pages, which makes random access much faster.
#pragma once

#include <cstddef>

namespace vervet {

inline constexpr size_t huge_page_bytes = size_t{2} << 20;

/// Rounds up to whole pages. The other functions take sizes that this gave.
size_t mapped_size(size_t bytes);
/// Returns null if the kernel refuses.
void* map_pages(size_t bytes);
/// Moves a mapping, which may be empty, into a larger one. Returns null, and leaves it alone, if the kernel refuses.
void* remap_pages(void* pages, size_t old_bytes, size_t new_bytes);
void unmap_pages(void* pages, size_t bytes);
void avoid_huge_pages(void* pages, size_t bytes);

}  // namespace vervet
