// How many cores and how much memory this process may use, going by the machine, its control groups (as a container
// sets them) and its resource limits.
#pragma once

#include <cstddef>
#include <string>

namespace vervet {

// `root` is the folder that holds proc/ and sys/. Tests give one of their own.

/// The cores that this process may run on, or fewer if a CPU quota would not keep that many busy.
unsigned available_cores(const std::string& root = "/");
/// The bytes that this process can still take, less a margin.
size_t spare_memory(const std::string& root = "/");

/// The bytes that this process has in memory now.
size_t resident_memory();
/// The bytes that this process may use in all.
inline size_t allowed_memory() { return resident_memory() + spare_memory(); }

}  // namespace vervet
