#include "cli/console.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <system_error>

#include "report/text.hpp"
#include "support/platform/output_file.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

/// The process has one terminal, and another thread writes the progress line.
std::atomic<bool> progress_is_showing = false;

bool understands_escapes(std::FILE* stream) {
  const char* terminal = std::getenv("TERM");
  return is_terminal(stream) && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

Palette palette_for(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  return {understands_escapes(stream) && (no_colour == nullptr || *no_colour == 0)};
}

}  // namespace

Palette standard_output_palette() { return palette_for(stdout); }

void flush_standard_output() {
  if (!std::cout.flush())
    throw InputError("cannot write to standard output: " + std::generic_category().message(errno));
}

void print_errors(const InputError& error) {
  clear_progress();
  for (const Diagnostic& diagnostic : error.diagnostics())
    write_diagnostic(std::cerr, diagnostic, "error", palette_for(stderr));
}

void print_warning(const Diagnostic& warning) {
  clear_progress();
  write_diagnostic(std::cerr, warning, "warning", palette_for(stderr));
}

/// A terminal gets one line that is written over. A log gets a new line now and then.
std::function<void(const Progress&)> progress_line(const char* unit) {
  return [unit, in_place = understands_escapes(stderr), next_at = 1.0](const Progress& progress) mutable {
    constexpr double seconds_between_log_lines = 10;
    if (progress.seconds < next_at + (in_place ? 0 : 1)) return;
    if (!in_place) next_at += seconds_between_log_lines;
    const std::string line = fmt::format("{}{}: {}, depth {}, {:.0f} s{}", in_place ? "\r\x1b[K" : "",
                                         progress.activity, counted(progress.states, unit), with_commas(progress.depth),
                                         progress.seconds, in_place ? "" : "\n");
    progress_is_showing = std::fputs(line.c_str(), stderr) >= 0 && in_place;
  };
}

void clear_progress() {
  if (progress_is_showing.exchange(false)) std::cerr << "\r\x1b[K";
}

Option memory_option() {
  return {"max-memory", byte_size(&Arguments::max_memory),
          "stop at this much memory, as in 2G (default: what the machine allows)"};
}

Options limit_options() {
  return {{"max-states", number(&Arguments::max_states, 1), "stop after storing this many states"},
          memory_option(),
          {"timeout", seconds(&Arguments::timeout), "stop after this long"}};
}

Limits limits_from(const Arguments& arguments) {
  return {.max_states = arguments.max_states,
          .max_depth = arguments.max_depth,
          .max_memory = arguments.max_memory,
          .timeout_seconds = arguments.timeout,
          .timeout_start = arguments.timeout_start,
          .interrupt = &catch_interrupts(),
          .on_progress = progress_line()};
}

Limits limits_for_report(Limits limits) {
  const double seconds_spent = limits.timeout_start ? seconds_since(*limits.timeout_start) : 0;
  limits.timeout_start.reset();
  if (limits.timeout_seconds)
    limits.timeout_seconds = std::max(*limits.timeout_seconds - seconds_spent, limits.grace_seconds);
  return limits;
}

}  // namespace vervet::cli
