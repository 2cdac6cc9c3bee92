#include "support/budget.hpp"

#include <fmt/core.h>

#include <condition_variable>

#include "support/platform/unnamed_file.hpp"
#include "support/text.hpp"
#include "support/thread_pool.hpp"

namespace vervet {

double seconds_since(Instant start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Budget::Budget(Limits limits)
    : limits_(std::move(limits)),
      memory_limit_(std::min(limits_.max_memory.value_or(SIZE_MAX), allowed_memory())),
      memory_(memory_limit_),
      stop_(interrupted()) {
  limits_.timeout_start = limits_.timeout_start.value_or(start_);
  // A later stage of a command may begin with no time left.
  if (limits_.timeout_seconds && seconds_since(*limits_.timeout_start) >= *limits_.timeout_seconds) stop_ = true;
  memory_.claim(memory_.left() - (memory_.left() / limits_.concurrent_jobs));
  if (limits_.timeout_seconds || limits_.interrupt != nullptr || limits_.on_progress) {
    watchdog_ = start_thread([this](const std::stop_token& finished) { watch(finished); });
  }
}

double Budget::seconds() const { return seconds_since(start_); }

std::string Budget::why_stopped() const {
  if (interrupted()) return "interrupted";
  return fmt::format("the time limit of {} s was reached", limits_.timeout_seconds.value_or(0));
}

std::string Budget::why_out_of_memory() const {
  const bool is_small = memory_limit_ < (1 << 20);
  return fmt::format("the memory limit of {} {} was reached", with_commas(memory_limit_ >> (is_small ? 10 : 20)),
                     is_small ? "KiB" : "MiB");
}

std::optional<std::string> Budget::attempt(const std::function<void()>& work) const {
  try {
    work();
    return std::nullopt;
  } catch (const Stopped&) {
    return why_stopped();
  } catch (const DiskError& error) {
    return error.what();
  } catch (const std::bad_alloc&) {
    return why_out_of_memory();
  }
}

void Budget::watch(const std::stop_token& finished) {
  constexpr auto tick = std::chrono::milliseconds(10);
  constexpr int ticks_per_report = 25;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  const auto is_finished = [&] { return finished.stop_requested(); };
  std::optional<double> stopped_at;
  for (int ticks = 1; !sleeper.wait_for(lock, finished, tick, is_finished); ++ticks) {
    const double now = seconds_since(limits_.timeout_start.value_or(start_));
    const bool is_late = limits_.timeout_seconds && now >= *limits_.timeout_seconds;
    if (!stopped_at && (is_late || interrupted())) {
      stopped_at = is_late ? limits_.timeout_seconds : now;
      stop_ = true;
    }
    if (stopped_at && now >= *stopped_at + limits_.grace_seconds) grace_is_over_ = true;
    if (limits_.on_progress && ticks % ticks_per_report == 0) limits_.on_progress(progress());
  }
}

}  // namespace vervet
