// Threads that run one job together, again and again, and start only when first needed.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

#include "support/platform/resources.hpp"

namespace vervet {

/// A thread's stack is memory too, so this throws std::bad_alloc if the thread cannot start.
std::jthread start_thread(std::function<void(const std::stop_token&)> work);

class ThreadPool {
 public:
  explicit ThreadPool(unsigned size) : size_(size), failures_(size) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  unsigned size() const { return size_; }
  /// Calls `job(thread)` on every thread, of which the caller is number 0, and rethrows what any of them threw.
  /// Throws std::bad_alloc if the threads cannot start.
  void run(const std::function<void(unsigned)>& job);
  /// Splits 0..count into pieces, and calls `work(begin, end)` for each. A single piece is done by the caller.
  void share(size_t count, size_t piece, const std::function<void(size_t, size_t)>& work);

 private:
  void serve(unsigned thread);
  void perform(unsigned thread);

  unsigned size_;
  const std::function<void(unsigned)>* job_ = nullptr;
  std::vector<std::exception_ptr> failures_;
  std::atomic<unsigned> jobs_started_ = 0;
  std::atomic<unsigned> busy_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace vervet
