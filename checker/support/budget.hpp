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
  /// Set from outside, by a signal handler for one, to end the job.
  const std::atomic<bool>* interrupt = nullptr;
  /// Called from another thread, a few times a second.
  std::function<void(const Progress&)> on_progress;
};

/// Thrown out of work that was told to stop, and has no partial result.
struct Stopped : std::exception {};

class Budget {
 public:
  explicit Budget(Limits limits = {});

  const Limits& limits() const { return limits_; }
  MemoryBudget& memory() { return memory_; }
  double seconds() const;

  /// Raised by the timeout or an interrupt.
  const std::atomic<bool>& stop_flag() const { return stop_; }
  bool stopped() const { return stop_.load(std::memory_order_relaxed); }
  void throw_if_stopped() const {
    if (stopped()) throw Stopped();
  }
  bool interrupted() const { return limits_.interrupt != nullptr && *limits_.interrupt; }
  std::string why_stopped() const;
  std::string why_out_of_memory() const;

  void report_activity(const char* activity) { activity_ = activity; }
  void report_progress(uint64_t states, uint64_t depth) {
    states_.store(states, std::memory_order_relaxed);
    depth_.store(depth, std::memory_order_relaxed);
  }

 private:
  void watch(const std::stop_token& finished);

  Limits limits_;
  size_t memory_limit_;
  MemoryBudget memory_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> stop_ = false;
  alignas(64) std::atomic<const char*> activity_ = "searching";
  std::atomic<uint64_t> states_ = 0;
  std::atomic<uint64_t> depth_ = 0;
  std::jthread watchdog_;
};

}  // namespace vervet
