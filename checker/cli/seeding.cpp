#include "cli/seeding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "cli/console.hpp"
#include "support/random.hpp"

namespace vervet::cli {
namespace {

namespace fs = std::filesystem;

std::string full_path(const std::string& file) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(file, error), error);
}

bool is_run_of(const Command& command, const SeedRecord& record) {
  return record.command.size() > 2 && record.command[1] == command.name && !record.files.empty();
}

Arguments arguments_of(const Options& options, const SeedRecord& record) {
  return parse_arguments(options, std::span(record.command).subspan(2));
}

SeedRecord last_run(const Command& command, const std::vector<std::string>& files) {
  std::vector<SeedRecord> records = read_seed_log(print_warning);
  std::erase_if(records, [&](const SeedRecord& record) { return !is_run_of(command, record); });
  if (records.empty())
    throw InputError(fmt::format("--seed last: no {} has run yet", command.name == "test" ? "test" : "simulation"),
                     "the log is " + seed_log_path().string());
  const std::string model = files.empty() ? "" : full_path(files[0]);
  const auto own = std::find_if(records.rbegin(), records.rend(),
                                [&](const SeedRecord& record) { return record.files[0] == model; });
  return own != records.rend() ? *own : records.back();
}

bool asks_for_another_driver(const Arguments& arguments, const Arguments& last) {
  return (arguments.monkey && arguments.monkey != last.monkey) || (arguments.cover && arguments.cover != last.cover) ||
         (arguments.replay && arguments.replay != last.replay);
}

/// The words that follow the command's name, with `changes` in place of those options.
std::vector<std::string> words_of(const Options& options, Arguments arguments, const OptionValues& changes) {
  for (const auto& [name, values] : changes) arguments.typed.at(name) = values;
  std::vector<std::string> words = arguments.files;
  for (const Option& option : options) {
    const std::string name = option.long_name();
    for (const std::string& value : arguments.typed.at(name)) {
      words.push_back(name == "define" ? "-D" : "--" + name);
      if (value.starts_with('-')) {
        words.back() = fmt::format("--{}={}", name, value);
      } else if (takes_a_value(option)) {
        words.push_back(value);
      }
    }
  }
  if (!arguments.command.empty()) words.emplace_back("--");
  words.insert(words.end(), arguments.command.begin(), arguments.command.end());
  return words;
}

void warn_if_model_changed(const Command& command, const SeedRecord& record) {
  const std::vector<SeedRecord> log = read_seed_log();
  const auto earlier = std::find_if(log.rbegin(), log.rend(), [&](const SeedRecord& other) {
    return other.seed == record.seed && is_run_of(command, other) && !record.files.empty() &&
           other.files[0] == record.files[0];
  });
  if (earlier == log.rend()) return;
  if (earlier->fingerprint != record.fingerprint ||
      arguments_of(command.options, *earlier).defines != arguments_of(command.options, record).defines) {
    print_warning(
        {Location{},
         fmt::format("the model has changed since this seed last ran, at {}, so the steps may differ", earlier->time)});
  }
}

}  // namespace

Arguments with_seed(const Command& command, const Arguments& arguments) {
  const Options& options = command.options;
  if (!arguments.seed_is_last) {
    const std::string seed = std::to_string(arguments.seed.value_or(fresh_seed()));
    return parse_arguments(options, words_of(options, arguments, {{"seed", {seed}}}));
  }
  const SeedRecord record = last_run(command, arguments.files);
  const Arguments last = arguments_of(options, record);
  Arguments given = arguments;
  OptionValues changes{{"seed", {std::to_string(record.seed)}}};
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
      const std::string name = option.long_name();
      if (name != "format" && given.typed.at(name).empty() && !asks_for_another_driver(given, last))
        changes.emplace(name, last.typed.at(name));
    }
  }
  return parse_arguments(options, words_of(options, given, changes));
}

std::vector<std::string> repeat_words(const Command& command, const Arguments& arguments, OptionValues changes) {
  if (arguments.output) changes.insert({{"output", {}}, {"format", {}}});
  if (!arguments.reports.empty()) changes.insert({"report", {}});
  std::vector<std::string> words = words_of(command.options, arguments, changes);
  words.insert(words.begin(), {program_invocation_name, command.name});
  return words;
}

SeedRecord record_of(const Command& command, const Arguments& arguments, const ir::Model& model) {
  SeedRecord record{.seed = *arguments.seed, .command = repeat_words(command, arguments)};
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

/// A log that cannot be kept is no reason not to run: the seed is printed too.
void log_seed(const Command& command, const SeedRecord& record, bool was_given, std::optional<SeedLogEntry>& entry) {
  try {
    if (was_given) warn_if_model_changed(command, record);
  } catch (const InputError& error) {
    print_warning(error.diagnostics()[0]);
  }
  try {
    entry.emplace(record);
  } catch (const InputError& error) {
    print_warning(error.diagnostics()[0]);
  }
}

}  // namespace vervet::cli
