#include "cli/seeding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "cli/console.hpp"
#include "support/random.hpp"

namespace vervet::cli {
namespace {

namespace fs = std::filesystem;
using Changes = std::map<std::string, std::vector<std::string>>;

std::string name_of(const Option& option) { return option.name.substr(0, option.name.find(',')); }

std::string full_path(const std::string& file) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(file, error), error);
}

bool is_from_command_line(const SeedRecord& record) {
  return record.command.size() > 2 && record.command[1] == "test" && !record.files.empty();
}

Arguments arguments_of(const Options& options, const SeedRecord& record) {
  return {options, std::span(record.command).subspan(2)};
}

SeedRecord last_run(const std::vector<std::string>& files) {
  std::vector<SeedRecord> records = read_seed_log(print_warning);
  std::erase_if(records, std::not_fn(is_from_command_line));
  if (records.empty()) throw InputError("--seed last: no test has run yet", "the log is " + seed_log_path().string());
  const std::string model = files.empty() ? "" : full_path(files[0]);
  const auto own = std::find_if(records.rbegin(), records.rend(),
                                [&](const SeedRecord& record) { return record.files[0] == model; });
  return own != records.rend() ? *own : records.back();
}

bool asks_for_another_driver(const Arguments& arguments, const Arguments& last) {
  const auto differs = [&](const char* name) { return arguments.has(name) && arguments.text(name) != last.text(name); };
  return differs("monkey") || differs("cover") || differs("replay");
}

}  // namespace

Arguments with_options(const Options& options, const Arguments& arguments, const Changes& changes) {
  std::vector<std::string> words = arguments.files;
  for (const Option& option : options) {
    const std::string name = name_of(option);
    for (const std::string& value : changes.contains(name) ? changes.at(name) : arguments.all(name)) {
      words.push_back(name == "define" ? "-D" : "--" + name);
      if (value.starts_with('-')) {
        words.back() = fmt::format("--{}={}", name, value);
      } else if (!option.value.empty()) {
        words.push_back(value);
      }
    }
  }
  words.emplace_back("--");
  words.insert(words.end(), arguments.command.begin(), arguments.command.end());
  return {options, words};
}

Arguments with_seed(const Options& options, const Arguments& arguments) {
  if (arguments.text("seed") != "last")
    return with_options(options, arguments,
                        {{"seed", {std::to_string(arguments.number("seed").value_or(fresh_seed()))}}});
  const SeedRecord record = last_run(arguments.files);
  const Arguments last = arguments_of(options, record);
  Arguments given = arguments;
  Changes changes{{"seed", {std::to_string(record.seed)}}};
  if (given.files.empty()) {
    std::error_code error;
    fs::current_path(record.folder, error);
    if (error)
      throw InputError(Location{record.folder}, "cannot go to the folder of the last test: " + error.message());
    given.files = last.files;
  }
  if (full_path(given.files[0]) == record.files[0]) {
    if (given.command.empty()) given.command = last.command;
    for (const Option& option : options) {
      const std::string name = name_of(option);
      if (name != "format" && !given.has(name) && !asks_for_another_driver(given, last))
        changes.emplace(name, last.all(name));
    }
  }
  return with_options(options, given, changes);
}

std::vector<std::string> repeat_words(const Options& options, const Arguments& arguments) {
  std::vector<std::string> words =
      with_options(options, arguments, arguments.has("output") ? Changes{{"output", {}}, {"format", {}}} : Changes{})
          .words;
  words.insert(words.begin(), {program_invocation_name, "test"});
  return words;
}

SeedRecord record_of(const Options& options, const Arguments& arguments, const ir::Model& model) {
  SeedRecord record{.seed = *arguments.number("seed"), .command = repeat_words(options, arguments)};
  std::vector<std::string> files = arguments.files;
  for (const SourceFile& source : model.sources) files.push_back(source.path());
  for (const std::string& file : files) {
    std::error_code error;
    const std::string path = full_path(file);
    if (fs::is_regular_file(path, error) && std::ranges::count(record.files, path) == 0) record.files.push_back(path);
  }
  record.fingerprint = fingerprint_of(record.files);
  return record;
}

void warn_if_model_changed(const Options& options, const SeedRecord& record) {
  const std::vector<SeedRecord> log = read_seed_log();
  const auto earlier = std::find_if(log.rbegin(), log.rend(), [&](const SeedRecord& other) {
    return other.seed == record.seed && is_from_command_line(other) && !record.files.empty() &&
           other.files[0] == record.files[0];
  });
  if (earlier == log.rend()) return;
  if (earlier->fingerprint != record.fingerprint ||
      arguments_of(options, *earlier).all("define") != arguments_of(options, record).all("define")) {
    print_warning(
        {Location{},
         fmt::format("the model has changed since this seed last ran, at {}, so the steps may differ", earlier->time)});
  }
}

}  // namespace vervet::cli
