// A temporary file without a name, so that the kernel frees it however the process ends.
#pragma once

#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>

#include "support/platform/descriptor.hpp"

namespace vervet {

/// A temporary file stands in for memory, so whatever ends in a report when memory runs out does so for this too.
class DiskError : public std::bad_alloc {
 public:
  explicit DiskError(const std::string& why) : why_(std::make_shared<std::string>(why)) {}
  const char* what() const noexcept override { return why_->c_str(); }

 private:
  std::shared_ptr<const std::string> why_;
};

class UnnamedFile {
 public:
  /// The file is in $TMPDIR, or else in /var/tmp or /tmp. A folder that is kept in memory is of no use, and is passed
  /// over. Returns null if no folder will do.
  static std::unique_ptr<UnnamedFile> create();

  /// The bytes that may still be written. A margin is left on the disk for other programs.
  uint64_t room() const;

  // These throw DiskError. Several threads may call them at once.
  void write(uint64_t offset, std::span<const uint8_t> bytes) const;
  void read(uint64_t offset, std::span<uint8_t> bytes) const;

 private:
  [[noreturn]] void fail(const char* verb, int error) const;

  Descriptor file_;
  std::string folder_;
};

}  // namespace vervet
