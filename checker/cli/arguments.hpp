// What a command line asks for, as typed values. Each command lists the options that it has, and the fields of all
// other options keep their defaults.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/conditions.hpp"
#include "search/reduction_mode.hpp"
#include "search/search.hpp"
#include "support/budget.hpp"
#include "testing/model_file/settings.hpp"

namespace vervet::cli {

enum class Format : uint8_t {
  Text,
  Json,
  Junit,
  Sarif,
  Markdown,
  Html,
  Dot,
  Mermaid,
  Doctest,
  Fixture,
  Summary,
  GraphWalker,
  AltWalker
};
/// The name that --format takes.
std::string to_string(Format format);

using model_file::Defines;

/// `files` are the words that are no options.
struct Arguments : model_file::Settings {
  /// The words that follow `--`.
  std::vector<std::string> command;
  bool help = false;

  // For diff.
  Defines old_defines;
  Defines new_defines;

  // Where the result goes.
  Format format = Format::Text;
  std::optional<std::string> output;
  std::vector<std::pair<Format, std::string>> reports;

  // The limits.
  std::optional<uint64_t> max_states;
  std::optional<uint64_t> max_depth;
  std::optional<uint64_t> max_memory;
  std::optional<double> timeout;
  Instant timeout_start = std::chrono::steady_clock::now();
  std::optional<uint64_t> threads;

  // For check, mutate and graph.
  std::vector<std::string> properties;
  bool fail_fast = false;
  bool deadlock = true;
  bool symmetry = true;
  ReductionMode reduction = ReductionMode::Auto;
  Strategy search = Strategy::BreadthFirst;
  std::optional<double> min_score;
  std::optional<double> mutant_timeout;
  std::optional<uint64_t> max_nodes;

  // For test and seeds.
  bool seed_is_last = false;
  bool lockstep = false;
  std::optional<uint64_t> last;

  // For fmt and lsp.
  bool only_checks = false;
  bool uses_stdio = false;

  /// The values as they were typed, for repeating a command. Every option of the command has an entry under its long
  /// name, so `at` throws for a misspelt one.
  std::map<std::string, std::vector<std::string>> typed;
};

Conditions conditions_of(const Arguments& arguments);
/// Throws InputError if both options were given.
void refuse_together(const Arguments& arguments, const std::string& one, const std::string& other,
                     std::string_view reason);

}  // namespace vervet::cli
