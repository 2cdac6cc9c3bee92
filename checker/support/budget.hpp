// The time and memory that one job may use, and the flag that tells all its loops to stop.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "support/memory.hpp"

namespace vervet {

using Instant = std::chrono::steady_clock::time_point;
double seconds_since(Instant start);

struct Progress {
  const char* activity = "";
  uint64_t states = 0;
  uint64_t depth = 0;
  double seconds = 0;
};

struct Limits {
  std::optional<uint64_t> max_states;
  std::optional<uint64_t> max_depth;
  std::optional<size_t> max_memory;
  std::optional<double> timeout_seconds;
  /// The timeout counts from here, so that the stages of one command share it. By default it starts with the Budget.
  std::optional<Instant> timeout_start;
  /// How many jobs run side by side. Each may take only its share of the memory that is left.
  unsigned concurrent_jobs = 1;
  /// How long a job that was told to stop may still take to make the traces of what it has found.
  double grace_seconds = 1;
  /// A signal handler or another thread sets this to end the job.
  const std::atomic<bool>* interrupt = nullptr;
  /// This is called from another thread, a few times a second.
  std::function<void(const Progress&)> on_progress;
};

/// Thrown out of work that was told to stop, and has no partial result.
struct Stopped : std::exception {};

/// A null flag is never set.
inline void throw_if_set(const std::atomic<bool>* stop) {
  if (stop != nullptr && stop->load(std::memory_order_relaxed)) throw Stopped();
}

class Budget {
 public:
  explicit Budget(Limits limits = {});

  const Limits& limits() const { return limits_; }
  MemoryBudget& memory() { return memory_; }
  double seconds() const;

  /// The timeout or an interrupt sets this flag.
  const std::atomic<bool>& stop_flag() const { return stop_; }
  /// This flag is set when the grace time after that has run out too.
  const std::atomic<bool>& grace_flag() const { return grace_is_over_; }
  bool stopped() const { return stop_.load(std::memory_order_relaxed); }
  void throw_if_stopped() const { throw_if_set(&stop_); }
  bool interrupted() const { return limits_.interrupt != nullptr && *limits_.interrupt; }
  std::string why_stopped() const;
  std::string why_out_of_memory() const;
  /// Runs `work`. If a limit ends it, by Stopped or std::bad_alloc, returns the reason.
  std::optional<std::string> attempt(const std::function<void()>& work) const;

  // These set what the next progress line says.
  void report_activity(const char* activity) { activity_ = activity; }
  void report_progress(uint64_t states, uint64_t depth) {
    states_.store(states, std::memory_order_relaxed);
    report_depth(depth);
  }
  void report_depth(uint64_t depth) { depth_.store(depth, std::memory_order_relaxed); }
  /// Several threads may call this at once.
  void report_more_states(uint64_t states) { states_.fetch_add(states, std::memory_order_relaxed); }
  Progress progress() const { return {activity_, states_, depth_, seconds()}; }

 private:
  void watch(const std::stop_token& finished);

  Limits limits_;
  size_t memory_limit_;
  MemoryBudget memory_;
  Instant start_ = std::chrono::steady_clock::now();
  std::atomic<bool> stop_ = false;
  std::atomic<bool> grace_is_over_ = false;
  alignas(64) std::atomic<const char*> activity_ = "searching";
  std::atomic<uint64_t> states_ = 0;
  std::atomic<uint64_t> depth_ = 0;
  std::jthread watchdog_;
};

}  // namespace vervet
