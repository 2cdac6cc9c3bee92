#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <system_error>

#include "report/text.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

// A signal handler can reach nothing but globals, and there is one terminal.
std::atomic<bool> interrupted = false;
std::atomic<int64_t> interrupted_at = 0;
std::atomic<const char*> unfinished_file = nullptr;
std::atomic<bool> progress_is_showing = false;

int64_t milliseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * 1000) + (now.tv_nsec / 1'000'000);
}

/// Some tools send one request twice, so only one that comes a while later counts as a second.
void on_interrupt(int /*signal*/) {
  constexpr int64_t patience = 1000;
  int64_t first = 0;
  interrupted = true;
  if (interrupted_at.compare_exchange_strong(first, milliseconds_now()) || milliseconds_now() - first < patience)
    return;
  if (const char* path = unfinished_file) unlink(path);
  constexpr std::string_view message = "\nvervet: error: interrupted again, before the report was complete\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(exit_code(Result::Incomplete));
}

bool is_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

Palette palette_for(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  return {is_terminal(descriptor) && (no_colour == nullptr || *no_colour == 0)};
}

void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

/// A terminal gets one line, written over. A log gets a new line now and then.
std::function<void(const Progress&)> progress_line() {
  return [in_place = is_terminal(STDERR_FILENO), next_at = 1.0](const Progress& progress) mutable {
    constexpr double seconds_between_log_lines = 10;
    if (progress.seconds < next_at + (in_place ? 0 : 1)) return;
    if (!in_place) next_at += seconds_between_log_lines;
    const std::string line = fmt::format("{}{}: {}, depth {}, {:.0f} s{}", in_place ? "\r\x1b[K" : "",
                                         progress.activity, counted(progress.states, "state"),
                                         with_commas(progress.depth), progress.seconds, in_place ? "" : "\n");
    progress_is_showing = write(STDERR_FILENO, line.data(), line.size()) > 0 && in_place;
  };
}

}  // namespace

void prepare_console() {
  std::ios::sync_with_stdio(false);
  // Unlike ignoring a signal, a handler does not pass to the programs that a test starts.
  for (const int signal : {SIGPIPE, SIGXFSZ}) handle(signal, [](int) {}, SA_RESTART);
}

const std::atomic<bool>& catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) handle(signal, on_interrupt, SA_RESTART);
  return interrupted;
}

void remove_if_interrupted(const char* path) { unfinished_file = path; }

Palette standard_output_palette() { return palette_for(STDOUT_FILENO); }

void flush_standard_output() {
  if (!std::cout.flush())
    throw InputError("cannot write to standard output: " + std::generic_category().message(errno));
}

void print_errors(const InputError& error) {
  clear_progress();
  for (const Diagnostic& diagnostic : error.diagnostics())
    write_diagnostic(std::cerr, diagnostic, "error", palette_for(STDERR_FILENO));
}

void print_warning(const Diagnostic& warning) {
  write_diagnostic(std::cerr, warning, "warning", palette_for(STDERR_FILENO));
}

void clear_progress() {
  if (progress_is_showing.exchange(false)) std::cerr << "\r\x1b[K";
}

Options limit_options() {
  return {{"max-states", number(&Arguments::max_states, 1), "stop after storing this many states"},
          {"max-memory", byte_size(&Arguments::max_memory),
           "stop at this much memory, as in 2G (default: what the machine allows)"},
          {"timeout", seconds(&Arguments::timeout), "stop after this long"}};
}

Limits limits_from(const Arguments& arguments) {
  return {.max_states = arguments.max_states,
          .max_depth = arguments.max_depth,
          .max_memory = arguments.max_memory,
          .timeout_seconds = arguments.timeout,
          .interrupt = &catch_interrupts(),
          .on_progress = progress_line()};
}

}  // namespace vervet::cli
