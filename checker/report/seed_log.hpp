// The history of test runs, a line of JSON for each. A line is appended in one write before the first step, so runs
// that overlap never mix and a kill loses nothing; its result is written over a blank in it afterwards.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "system/verdict.hpp"

namespace vervet {

struct SeedRecord {
  uint64_t seed = 0;
  /// "unfinished" while it runs, and if it was killed.
  std::string result;
  /// In UTC.
  std::string time;
  std::string folder;
  /// The words of the command that repeats it.
  std::vector<std::string> command;
  /// The model's files, the main one first, and their fingerprint at the time.
  std::vector<std::string> files;
  std::string fingerprint;
};

/// Under XDG_STATE_HOME.
std::filesystem::path seed_log_path();
/// Oldest first. Lines that are no records are passed over, and `warn` is told once. Throws InputError if a log is
/// there, and unreadable.
std::vector<SeedRecord> read_seed_log(const std::function<void(const Diagnostic&)>& warn = {});
/// Changes with the contents of any of the files.
std::string fingerprint_of(std::span<const std::string> files);
/// The words as a POSIX shell needs them.
std::string shell_command(std::span<const std::string> words);

class SeedLogEntry {
 public:
  /// Fills in the time and the folder. Throws InputError if the log cannot be written.
  explicit SeedLogEntry(const SeedRecord& record);
  SeedLogEntry(const SeedLogEntry&) = delete;
  SeedLogEntry& operator=(const SeedLogEntry&) = delete;
  ~SeedLogEntry();

  /// Returns whether it could be written.
  bool finish(Result result) const;

 private:
  int file_ = -1;
  int64_t offset_ = 0;
};

}  // namespace vervet
