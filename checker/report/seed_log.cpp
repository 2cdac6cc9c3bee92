#include "report/seed_log.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/crc.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fstream>
#include <sstream>

#include "report/json.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

/// How a line begins. It has one length for every result.
std::string opening(std::string_view result) {
  return fmt::format("{{\"result\":{:<12},", fmt::format("\"{}\"", result));
}

std::optional<SeedRecord> parse_record(const std::string& line) try {
  const json::value record = json::parse(line);
  const auto text = [&](const char* key) { return std::string(record.at(key).as_string()); };
  const auto texts = [&](const char* key) {
    std::vector<std::string> all;
    for (const json::value& item : record.at(key).as_array()) all.emplace_back(item.as_string());
    return all;
  };
  return SeedRecord{record.at("seed").to_number<uint64_t>(),
                    text("result"),
                    text("time"),
                    text("folder"),
                    texts("command"),
                    texts("files"),
                    text("fingerprint")};
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace

fs::path seed_log_path() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  const bool is_set = state != nullptr && *state != 0;
  return (is_set ? fs::path(state) : fs::path(home != nullptr ? home : "/") / ".local" / "state") / "vervet" /
         "seeds.jsonl";
}

std::vector<SeedRecord> read_seed_log(const std::function<void(const Diagnostic&)>& warn) {
  std::vector<SeedRecord> records;
  if (std::error_code error; !fs::exists(seed_log_path(), error)) return records;
  std::istringstream log(boost::erase_first_copy(read_file(seed_log_path()), "\xEF\xBB\xBF"));
  std::vector<uint32_t> damaged;
  uint32_t number = 1;
  for (std::string line; std::getline(log, line); ++number) {
    if (auto record = parse_record(line)) {
      records.push_back(std::move(*record));
    } else if (line.find_first_not_of(" \t\r") != std::string::npos) {
      damaged.push_back(number);
    }
  }
  if (warn && !damaged.empty()) {
    warn({Location{seed_log_path(), damaged.back(), 1}, fmt::format("this is not the record of a test; {} left out",
                                                                    counted(damaged.size(), "line is", "lines are"))});
  }
  return records;
}

std::string fingerprint_of(std::span<const std::string> files) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> crc;
  for (const std::string& file : files) {
    std::ostringstream contents;
    contents << std::ifstream(file, std::ios::binary).rdbuf();
    const std::string text = std::move(contents).str();
    crc.process_bytes(text.c_str(), text.size() + 1);
  }
  return fmt::format("{:016x}", crc.checksum());
}

std::string shell_command(std::span<const std::string> words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    const bool is_plain = !word.empty() && std::ranges::all_of(word, [](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
             std::string_view("%+,-./:=@_").find(c) != std::string::npos;
    });
    quoted.push_back(is_plain ? word : "'" + boost::replace_all_copy(word, "'", "'\\''") + "'");
  }
  return join(quoted, " ");
}

SeedLogEntry::SeedLogEntry(const SeedRecord& record) {
  std::error_code error;
  const json::object fields{{"seed", record.seed},
                            {"time", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
                            {"folder", json_text(fs::current_path(error).string())},
                            {"command", texts_to_json(record.command)},
                            {"files", texts_to_json(record.files)},
                            {"fingerprint", record.fingerprint}};
  const fs::path path = seed_log_path();
  fs::create_directories(path.parent_path(), error);
  // Commands may hold what others should not read.
  file_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file_ >= 0 && flock(file_, LOCK_EX) == 0) {
    const off_t end = lseek(file_, 0, SEEK_END);
    char last = '\n';
    // A line that a full disk cut short must not swallow this one.
    const bool is_torn = end > 0 && pread(file_, &last, 1, end - 1) == 1 && last != '\n';
    const std::string line = (is_torn ? "\n" : "") + opening("unfinished") + serialize(fields).substr(1) + '\n';
    offset_ = end + (is_torn ? 1 : 0);
    if (write(file_, line.data(), line.size()) == std::ssize(line) && flock(file_, LOCK_UN) == 0) return;
  }
  const std::string reason = std::generic_category().message(errno);
  if (file_ >= 0) close(file_);
  throw InputError(Location{path}, "cannot add to the seed log: " + reason);
}

SeedLogEntry::~SeedLogEntry() { close(file_); }

bool SeedLogEntry::finish(Result result) const {
  // The user may have emptied the log meanwhile.
  const std::string text = opening(to_string(result));
  std::string present(text.size(), 0);
  return pread(file_, present.data(), present.size(), offset_) > 0 && present == opening("unfinished") &&
         pwrite(file_, text.data(), text.size(), offset_) == std::ssize(text);
}

}  // namespace vervet
