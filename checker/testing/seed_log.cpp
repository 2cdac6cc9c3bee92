#include "testing/seed_log.hpp"

#include <fmt/chrono.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/crc.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fstream>
#include <map>
#include <sstream>

#include "support/text.hpp"
#include "system/json.hpp"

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

LogLine append_record(const SeedRecord& record) try {
  std::error_code error;
  const json::object fields{{"seed", record.seed},
                            {"time", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
                            {"folder", json_text(fs::current_path(error).string())},
                            {"command", texts_to_json(record.command)},
                            {"files", texts_to_json(record.files)},
                            {"fingerprint", record.fingerprint}};
  fs::create_directories(seed_log_path().parent_path(), error);
  return {seed_log_path(), opening("unfinished") + serialize(fields).substr(1)};
} catch (const std::system_error& error) {
  throw InputError(Location{seed_log_path()}, "cannot add to the seed log: " + error.code().message());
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

void find_changed_models(std::span<SeedRecord> records) {
  std::map<std::vector<std::string>, std::string> fingerprints;
  for (SeedRecord& record : records) {
    std::string& present = fingerprints[record.files];
    if (present.empty()) present = fingerprint_of(record.files);
    record.model_changed = !record.files.empty() && present != record.fingerprint;
  }
}

SeedLogEntry::SeedLogEntry(const SeedRecord& record) : line_(append_record(record)) {}

bool SeedLogEntry::finish(std::string_view result) const {
  return line_.replace_beginning(opening("unfinished"), opening(result));
}

}  // namespace vervet
