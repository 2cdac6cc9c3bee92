#include "support/platform/signals.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <ctime>
#include <string_view>

namespace vervet {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<bool> was_interrupted = false;
std::atomic<bool> was_told_to_end = false;
std::atomic<int64_t> first_interrupt_time = 0;
std::atomic<const char*> unfinished_file = nullptr;

int64_t milliseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * 1000) + (now.tv_nsec / 1'000'000);
}

/// Some tools send one request twice, so a second signal counts only if it comes a while after the first.
void on_interrupt(int signal) {
  constexpr int64_t least_gap_milliseconds = 1000;
  constexpr int incomplete = 3;
  if (signal != SIGINT) was_told_to_end = true;
  was_interrupted = true;
  int64_t first = 0;
  const bool is_first = first_interrupt_time.compare_exchange_strong(first, milliseconds_now());
  if (is_first || milliseconds_now() - first < least_gap_milliseconds) return;
  if (const char* path = unfinished_file) unlink(path);
  constexpr std::string_view message = "\nvervet: error: interrupted again, before the report was complete\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(incomplete);
}

void set_handler(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void survive_failed_writes() {
  // The programs that a test starts would inherit an ignored signal, but they do not inherit a handler.
  for (const int signal : {SIGPIPE, SIGXFSZ}) set_handler(signal, [](int) {});
}

const std::atomic<bool>& catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) set_handler(signal, on_interrupt);
  return was_interrupted;
}

bool forget_ctrl_c() {
  if (!was_interrupted.exchange(false)) return false;
  if (was_told_to_end) {
    was_interrupted = true;
    return false;
  }
  first_interrupt_time = 0;
  return true;
}

void treat_hangup_as_interrupt() {
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) set_handler(SIGHUP, on_interrupt);
}

void remove_if_interrupted(const char* path) { unfinished_file = path; }

}  // namespace vervet
