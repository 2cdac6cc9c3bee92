// The history of tests, with a line of JSON for each. The line is added before the first step, so a kill loses nothing,
// and the result is written over a blank in it afterwards.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "support/platform/log_line.hpp"
#include "system/verdict.hpp"

namespace vervet {

struct SeedRecord {
  uint64_t seed = 0;
  /// This is "unfinished" while the test runs, and if it was killed.
  std::string result;
  /// When the test began, in UTC.
  std::string time;
  std::string folder;
  /// The words of the command that repeats it.
  std::vector<std::string> command;
  /// The model's files, the main one first, and their fingerprint at the time.
  std::vector<std::string> files;
  std::string fingerprint;
  /// Only `find_changed_models` sets this.
  bool model_changed = false;
};

/// The log lies under XDG_STATE_HOME.
std::filesystem::path seed_log_path();
/// Oldest first. Lines that are no records are passed over, and `warn` is told once. Throws InputError if a log is
/// there, and unreadable.
std::vector<SeedRecord> read_seed_log(const std::function<void(const Diagnostic&)>& warn = {});
/// Changes with the contents of any of the files.
std::string fingerprint_of(std::span<const std::string> files);
void find_changed_models(std::span<SeedRecord> records);

class SeedLogEntry {
 public:
  /// Fills in the time and the folder. Throws InputError if the log cannot be written.
  explicit SeedLogEntry(const SeedRecord& record);

  /// The result has at most ten letters. Returns whether it could be written.
  bool finish(std::string_view result) const;
  bool finish(Result result) const { return finish(to_string(result)); }

 private:
  LogLine line_;
};

}  // namespace vervet
