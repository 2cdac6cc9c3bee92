#include "support/platform/unnamed_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <vector>

namespace vervet {
namespace {

std::vector<std::string> temporary_folders() {
  const char* chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return {chosen, "/var/tmp", "/tmp"};
  return {"/var/tmp", "/tmp"};
}

bool is_on_a_disk(const std::string& folder) {
  struct statfs system{};
  return statfs(folder.c_str(), &system) == 0 && system.f_type != TMPFS_MAGIC && system.f_type != RAMFS_MAGIC;
}

int open_without_name(const std::string& folder) {
  if (const int file = open(folder.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600); file >= 0) return file;
  // Some file systems have no such files. There it has a name for a moment, while it is still empty.
  std::string path = folder + "/vervet-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file >= 0) unlink(path.c_str());
  return file;
}

}  // namespace

std::unique_ptr<UnnamedFile> UnnamedFile::create() {
  auto made = std::make_unique<UnnamedFile>();
  for (const std::string& folder : temporary_folders()) {
    if (!is_on_a_disk(folder)) continue;
    made->file_.reset(open_without_name(folder));
    made->folder_ = folder;
    if (made->file_.is_open()) return made;
  }
  return nullptr;
}

uint64_t UnnamedFile::room() const {
  constexpr uint64_t largest_margin = uint64_t{1} << 30;
  struct statfs system{};
  // Some file systems do not say how large they are.
  if (fstatfs(file_.get(), &system) != 0 || system.f_blocks == 0) return UINT64_MAX;
  const auto block = static_cast<uint64_t>(system.f_bsize);
  const uint64_t free = system.f_bavail * block;
  return free - std::min({free, largest_margin, system.f_blocks * block / 50});
}

void UnnamedFile::write(uint64_t offset, std::span<const uint8_t> bytes) const {
  if (bytes.size() > room()) fail("written", ENOSPC);
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail("written", count < 0 ? errno : ENOSPC);
    done += static_cast<size_t>(count);
  }
}

void UnnamedFile::read(uint64_t offset, std::span<uint8_t> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail("read", count < 0 ? errno : EIO);
    done += static_cast<size_t>(count);
  }
}

void UnnamedFile::fail(const char* verb, int error) const {
  throw DiskError(fmt::format("the temporary file in {} could not be {} ({}); TMPDIR chooses another folder", folder_,
                              verb, std::generic_category().message(error)));
}

}  // namespace vervet
