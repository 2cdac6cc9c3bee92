#include "support/platform/resources.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace vervet {
namespace {

constexpr size_t no_kernel_limit = PTRDIFF_MAX;

/// The number after `key` in one of the kernel's text files, or its first word where `key` is empty.
/// The kernel writes "max" or -1 for a limit that is not set, and those give nothing.
std::optional<size_t> kernel_number(const std::filesystem::path& file, std::string_view key = {}) {
  std::ifstream stream(file);
  std::string word;
  while (word != key && stream) stream >> word;
  int64_t number = 0;
  if (!(stream >> number) || number < 0) return std::nullopt;
  return static_cast<size_t>(number);
}

size_t room_under(size_t limit, size_t used) { return limit - std::min(limit, used); }

/// Adds the folders of a control group and of its ancestors, whose limits also bind.
void add_group_folders(const std::filesystem::path& mount, std::string_view group,
                       std::vector<std::filesystem::path>& folders) {
  // A container may have its own group mounted as the top, and then the path's first parts are not there.
  std::error_code ignored;
  while (!group.empty() && !exists(mount / group, ignored)) {
    const size_t slash = group.find('/');
    group = slash == std::string_view::npos ? "" : group.substr(slash + 1);
  }
  for (std::filesystem::path path = group; path.has_relative_path(); path = path.parent_path()) {
    folders.push_back(mount / path);
  }
  folders.push_back(mount);
}

/// The control groups that limit this process's "cpu" or "memory". Versions 1 and 2 give their files different names,
/// so a caller can try both sets of names in each folder.
std::vector<std::filesystem::path> control_groups(const std::filesystem::path& root, const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream memberships(root / "proc/self/cgroup");
  // A line is "4:cpu,cpuacct:/path" for version 1, and "0::/path" for version 2.
  for (std::string line; std::getline(memberships, line);) {
    const size_t colon = line.find(':');
    const size_t path = line.find(":/");
    if (path == std::string::npos || path == colon) continue;
    const std::string controllers = "," + line.substr(colon + 1, path - colon - 1) + ",";
    const std::string group = line.substr(path + 2);
    if (controllers == ",,") {
      add_group_folders(root / "sys/fs/cgroup", group, folders);
    } else if (controllers.find("," + controller + ",") != std::string::npos) {
      add_group_folders(root / "sys/fs/cgroup" / controller, group, folders);
    }
  }
  return folders;
}

/// A quota is the CPU time that a group may use in each period. A part of a core counts as a whole one.
size_t cores_in_quota(const std::filesystem::path& group) {
  size_t quota = kernel_number(group / "cpu.cfs_quota_us").value_or(0);
  size_t period = kernel_number(group / "cpu.cfs_period_us").value_or(0);
  std::ifstream(group / "cpu.max") >> quota >> period;
  if (quota == 0 || period == 0) return no_kernel_limit;
  return (quota + period - 1) / period;
}

size_t room_in_group(const std::filesystem::path& group) {
  std::map<std::string, size_t> statistics;
  std::ifstream stream(group / "memory.stat");
  for (std::string key; stream >> key;) stream >> statistics[key];

  // This covers the ancestors that a container cannot see.
  const auto inherited = statistics.find("hierarchical_memory_limit");
  size_t limit = inherited != statistics.end() ? inherited->second : no_kernel_limit;
  // Past memory.high a group is not killed, but it is slowed down so much that it might as well be.
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    limit = std::min(limit, kernel_number(group / file).value_or(no_kernel_limit));
  }
  // The kernel takes file cache back on demand. It lists shared memory (tmpfs) as cache too, but cannot take that back.
  const size_t anonymous = std::max(statistics["anon"], statistics["total_rss"]);
  const size_t shared = std::max(statistics["shmem"], statistics["total_shmem"]);
  return room_under(limit, anonymous + shared);
}

size_t process_bytes(std::string_view key) { return kernel_number("/proc/self/status", key).value_or(0) * 1024; }

size_t room_in_resource_limit(int resource, std::string_view usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return no_kernel_limit;
  // These limits count address space, of which thread stacks and a mapping that is being moved take more.
  return room_under(limit.rlim_cur, process_bytes(usage_key)) / 2;
}

}  // namespace

unsigned available_cores(const std::string& root) {
  cpu_set_t affinity;
  size_t cores = sched_getaffinity(0, sizeof affinity, &affinity) == 0 ? static_cast<size_t>(CPU_COUNT(&affinity)) : 1;
  for (const auto& group : control_groups(root, "cpu")) cores = std::min(cores, cores_in_quota(group));
  return static_cast<unsigned>(cores);
}

size_t spare_memory(const std::string& root) {
  size_t room = std::min(room_in_resource_limit(RLIMIT_AS, "VmSize:"), room_in_resource_limit(RLIMIT_DATA, "VmData:"));
  if (const auto kibibytes = kernel_number(std::filesystem::path(root) / "proc/meminfo", "MemAvailable:")) {
    room = std::min(room, *kibibytes * 1024);
  }
  for (const auto& group : control_groups(root, "memory")) room = std::min(room, room_in_group(group));
  return room / 10 * 9;
}

size_t resident_memory() { return process_bytes("VmRSS:"); }

}  // namespace vervet
