// The default limits on threads and memory, in made-up control groups of both versions.
#include "support/platform/resources.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "support.hpp"

namespace vervet {
namespace {

using Files = std::map<std::string, std::string>;

/// A folder that stands for /. The names of `groups` are relative to /sys/fs/cgroup.
class MockRoot {
 public:
  MockRoot(const std::string& memberships, const Files& groups) {
    write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 1000 kB\n");
    write("proc/self/cgroup", memberships);
    for (const auto& [name, text] : groups) write("sys/fs/cgroup/" + name, text);
  }
  MockRoot(const MockRoot&) = delete;
  MockRoot& operator=(const MockRoot&) = delete;
  ~MockRoot() {
    std::error_code ignored;
    remove_all(folder_, ignored);
  }

  unsigned cores() const { return available_cores(folder_); }
  /// Before the margin of a tenth is taken off.
  size_t room() const { return spare_memory(folder_) / 9 * 10; }

 private:
  void write(const std::string& name, const std::string& text) const {
    create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text << '\n';
  }

  test_support::TemporaryFile unique_name_{"", ""};
  std::filesystem::path folder_ = unique_name_.path() + ".root";
};

TEST_CASE("a CPU quota limits the cores") {
  const unsigned all = MockRoot("", {}).cores();
  CHECK(MockRoot("0::/a/b", {{"a/b/cpu.max", "max 100000"}}).cores() == all);
  CHECK(MockRoot("0::/a/b", {{"a/b/cpu.max", "100000 100000"}}).cores() == 1);
  CHECK(MockRoot("0::/a/b", {{"a/b/cpu.max", "150000 100000"}}).cores() == std::min(all, 2U));
  CHECK(MockRoot("0::/a/b", {{"a/b/cpu.max", "800000 100000"}, {"a/cpu.max", "5000 100000"}}).cores() == 1);
  CHECK(MockRoot("0::/a/b", {{"a/b/cpu.max", "max 100000"}, {"a/c/cpu.max", "5000 100000"}}).cores() == all);
  CHECK(MockRoot("0::/", {{"cpu.max", "50000 100000"}}).cores() == 1);

  const auto version_1 = [](const std::string& folder, const std::string& quota) {
    return Files{{folder + "/cpu.cfs_quota_us", quota}, {folder + "/cpu.cfs_period_us", "100000"}};
  };
  CHECK(MockRoot("3:cpu,cpuacct:/a\n0::/", version_1("cpu/a", "-1")).cores() == all);
  CHECK(MockRoot("3:cpu,cpuacct:/a\n0::/", version_1("cpu/a", "100000")).cores() == 1);
  CHECK(MockRoot("3:cpuset:/a\n2:cpu:/b", version_1("cpu/a", "100000")).cores() == all);
  // A container whose own group is mounted as the top.
  CHECK(MockRoot("3:cpuacct,cpu:/docker/f00", version_1("cpu", "100000")).cores() == 1);
  CHECK(MockRoot("3:cpu:/docker/f00/job", version_1("cpu/job", "100000")).cores() == 1);
}

TEST_CASE("a control group limits the memory") {
  CHECK(MockRoot("0::/a", {{"a/memory.max", "max"}, {"a/memory.high", "max"}}).room() == 1'024'000);
  CHECK(MockRoot("0::/a", {{"a/memory.max", "9000"}, {"a/memory.high", "max"}}).room() == 9000);
  CHECK(MockRoot("0::/a", {{"a/memory.max", "9000"}, {"a/memory.high", "5000"}}).room() == 5000);
  const std::string used = "anon 1000\nfile 3000\nshmem 2000\nshmem_thp 0";
  CHECK(MockRoot("0::/a/b", {{"a/b/memory.max", "8000"}, {"a/memory.high", "9000"}, {"a/memory.stat", used}}).room() ==
        6000);
  CHECK(MockRoot("0::/a", {{"a/memory.high", "2500"}, {"a/memory.stat", used}}).room() == 0);

  const std::string totals = "cache 900\nrss 10\nshmem 20\ntotal_cache 3000\ntotal_rss 1000\ntotal_shmem 2000";
  CHECK(
      MockRoot("4:memory:/a", {{"memory/a/memory.limit_in_bytes", "9000"}, {"memory/a/memory.stat", totals}}).room() ==
      6000);
  CHECK(MockRoot("4:memory:/docker/f00", {{"memory/memory.limit_in_bytes", "9223372036854771712"},
                                          {"memory/memory.stat", "hierarchical_memory_limit 7000\n" + totals}})
            .room() == 4000);
}

}  // namespace
}  // namespace vervet
