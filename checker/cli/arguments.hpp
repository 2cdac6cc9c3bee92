// A command's options, and what the user gave for them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace vervet::cli {

struct Option {
  /// Without its dashes. "define,D" has a short form too.
  std::string name;
  /// What its value is called, or empty for a switch. "bfs|dfs" also lists all that is allowed, the default first.
  std::string value;
  std::string help;
  bool repeats = false;
};
using Options = std::vector<Option>;

/// Every accessor throws InputError for a value that is not of its kind.
class Arguments {
 public:
  Arguments(const Options& options, std::span<const std::string> words);

  bool has(const std::string& name) const { return values_.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  std::optional<std::string> text(const std::string& name) const;
  /// The value of an option that lists its choices, or else the first of them.
  std::string choice(const std::string& name) const { return text(name).value_or(defaults_.at(name)); }
  std::optional<uint64_t> number(const std::string& name, uint64_t least = 0, uint64_t most = UINT64_MAX) const;
  /// A positive number, perhaps with a fraction.
  std::optional<double> amount(const std::string& name) const;
  /// As in 512M or 2G.
  std::optional<size_t> bytes(const std::string& name) const;
  /// Refuses the two together.
  void exclude(const std::string& name, const std::string& other, std::string_view reason) const;

  /// What is not an option.
  std::vector<std::string> files;
  /// What follows `--`.
  std::vector<std::string> command;
  /// All that follows the command's name.
  std::vector<std::string> words;

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::map<std::string, std::string> defaults_;
};

std::string describe(const Options& options);

}  // namespace vervet::cli
