// Threads that run one job together, again and again, and start only when first needed.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace vervet {

/// The processors that this process may run on.
unsigned available_cores();

class ThreadPool {
 public:
  explicit ThreadPool(unsigned size) : size_(size), failures_(size) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  unsigned size() const { return size_; }
  /// Calls `job(member)` for every member, the caller being member 0, and rethrows what any of them threw.
  /// Throws std::bad_alloc if the threads cannot start.
  void run(const std::function<void(unsigned)>& job);
  /// Hands `work(member, begin, end)` pieces of 0..count, on this thread alone if there is only one piece.
  void share(size_t count, size_t piece, const std::function<void(unsigned, size_t, size_t)>& work);

 private:
  void serve(unsigned member);
  void perform(unsigned member);

  unsigned size_;
  const std::function<void(unsigned)>* job_ = nullptr;
  std::vector<std::exception_ptr> failures_;
  std::atomic<unsigned> round_ = 0;
  std::atomic<unsigned> busy_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace vervet
