#include "support/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace vervet {
namespace {

constexpr size_t huge_page = size_t{2} << 20;
constexpr size_t unlimited = std::numeric_limits<std::ptrdiff_t>::max();

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

size_t mapped_size(size_t bytes) {
  const size_t unit = bytes >= huge_page ? huge_page : page_size();
  return (bytes + unit - 1) / unit * unit;
}

/// The number after `key` in one of the kernel's text files, or its first number where `key` is empty.
std::optional<size_t> kernel_number(const std::filesystem::path& file, std::string_view key = {}) {
  std::ifstream stream(file);
  for (std::string word; !key.empty() && stream >> word && word != key;) continue;
  size_t number = 0;
  return stream >> number ? std::optional(number) : std::nullopt;
}

size_t own_bytes(std::string_view key) { return kernel_number("/proc/self/status", key).value_or(0) * 1024; }

size_t room_under(size_t limit, size_t used) { return limit - std::min(limit, used); }

/// The least room in this process's control group and those above it. File cache is given back on demand.
size_t control_group_room() {
  size_t room = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      if (const auto limit = kernel_number(root / group / (unified ? "memory.max" : "memory.limit_in_bytes"))) {
        const auto used = kernel_number(root / group / "memory.stat", unified ? "anon" : "total_rss");
        room = std::min(room, room_under(*limit, used.value_or(0)));
      }
      if (group.empty()) break;
    }
  }
  return room;
}

size_t resource_room(int resource, std::string_view usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  // These limits count address space, of which thread stacks and a mapping that is being moved take more.
  return room_under(limit.rlim_cur, own_bytes(usage_key)) / 2;
}

/// Maps `bytes` at an address that huge pages can back.
void* map_pages(size_t bytes) {
  const size_t slack = bytes >= huge_page ? huge_page : 0;
  void* mapping = mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  if (slack == 0) return mapping;
  const size_t lead = -reinterpret_cast<uintptr_t>(mapping) % huge_page;
  char* aligned = static_cast<char*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(aligned + bytes, slack - lead);
  madvise(aligned, bytes, MADV_HUGEPAGE);
  return aligned;
}

}  // namespace

size_t spare_memory() {
  const size_t machine = kernel_number("/proc/meminfo", "MemAvailable:").value_or(unlimited / 1024) * 1024;
  const size_t room = std::min(
      {machine, control_group_room(), resource_room(RLIMIT_AS, "VmSize:"), resource_room(RLIMIT_DATA, "VmData:")});
  return room / 10 * 9;
}

size_t allowed_memory() { return own_bytes("VmRSS:") + spare_memory(); }

MemoryBudget::MemoryBudget(size_t process_limit) {
  // Optimising the model, each thread's buffers and the report are not counted one by one.
  constexpr size_t uncounted = size_t{24} << 20;
  constexpr size_t least = size_t{1} << 20;
  const size_t room = room_under(std::min(process_limit, unlimited), own_bytes("VmRSS:"));
  left_ = static_cast<std::ptrdiff_t>(std::max(least, room - std::min(uncounted, room / 4 * 3)));
}

void MemoryBudget::claim(size_t bytes) {
  if (bytes > unlimited) throw std::bad_alloc();
  const auto wanted = static_cast<std::ptrdiff_t>(bytes);
  if (left_.fetch_sub(wanted) >= wanted) return;
  release(bytes);
  throw std::bad_alloc();
}

size_t MemoryBudget::left() const { return static_cast<size_t>(std::max<std::ptrdiff_t>(0, left_)); }

void* MemoryBudget::do_allocate(size_t bytes, size_t alignment) {
  if (bytes < huge_page) {
    claim(bytes);
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  claim(mapped_size(bytes));
  if (void* memory = map_pages(mapped_size(bytes))) return memory;
  release(mapped_size(bytes));
  throw std::bad_alloc();
}

void MemoryBudget::do_deallocate(void* memory, size_t bytes, size_t alignment) {
  if (bytes < huge_page) {
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
    release(bytes);
  } else {
    munmap(memory, mapped_size(bytes));
    release(mapped_size(bytes));
  }
}

void Pages::grow(size_t bytes) {
  bytes = mapped_size(bytes);
  if (bytes <= size_) return;
  budget_->claim(bytes - size_);
  void* place = map_pages(bytes);
  if (place != nullptr && size_ < huge_page) {
    std::copy_n(as<char>(), size_, static_cast<char*>(place));
    if (size_ > 0) munmap(data_, size_);
  } else if (place == nullptr || mremap(data_, size_, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place) == MAP_FAILED) {
    if (place != nullptr) munmap(place, bytes);
    budget_->release(bytes - size_);
    throw std::bad_alloc();
  }
  data_ = place;
  size_ = bytes;
}

void Pages::expect_sparse_use() { madvise(data_, size_, MADV_NOHUGEPAGE); }

void Pages::shrink(size_t bytes) {
  bytes = mapped_size(bytes);
  if (bytes >= size_) return;
  munmap(as<char>() + bytes, size_ - bytes);
  budget_->release(std::exchange(size_, bytes) - bytes);
  if (bytes == 0) data_ = nullptr;
}

}  // namespace vervet
