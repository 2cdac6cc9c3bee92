#include "support/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <system_error>
#include <utility>

namespace vervet {
namespace {

/// Waking a sleeping thread takes longer than many a search level, so stay awake for a moment first.
void await_change(const std::atomic<unsigned>& counter, unsigned from) {
  constexpr int patience = 500;
  for (int turn = 0; turn < patience && counter == from; ++turn) std::this_thread::yield();
  counter.wait(from);
}

}  // namespace

unsigned available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores)) : 1;
}

ThreadPool::~ThreadPool() {
  job_ = nullptr;
  ++round_;
  round_.notify_all();
}

void ThreadPool::run(const std::function<void(unsigned)>& job) {
  try {
    while (threads_.size() + 1 < size_) {
      threads_.emplace_back([this, member = static_cast<unsigned>(threads_.size() + 1)] { serve(member); });
    }
  } catch (const std::system_error&) {
    // Each thread's stack is memory too, and those that did start would leave none for the work.
    throw std::bad_alloc();
  }
  job_ = &job;
  busy_ = size_ - 1;
  ++round_;
  round_.notify_all();
  perform(0);
  for (unsigned busy = busy_; busy != 0; busy = busy_) await_change(busy_, busy);
  std::exception_ptr first;
  for (std::exception_ptr& failure : failures_) {
    if (failure) first = std::exchange(failure, nullptr);
  }
  if (first) std::rethrow_exception(first);
}

void ThreadPool::share(size_t count, size_t piece, const std::function<void(unsigned, size_t, size_t)>& work) {
  if (count <= piece) {
    work(0, 0, count);
    return;
  }
  std::atomic<size_t> next = 0;
  run([&](unsigned member) {
    for (size_t begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
      work(member, begin, std::min(count, begin + piece));
    }
  });
}

void ThreadPool::serve(unsigned member) {
  for (unsigned round = 0;; ++round) {
    await_change(round_, round);
    if (job_ == nullptr) return;
    perform(member);
    if (--busy_ == 0) busy_.notify_one();
  }
}

void ThreadPool::perform(unsigned member) {
  try {
    (*job_)(member);
  } catch (...) {
    failures_[member] = std::current_exception();
  }
}

}  // namespace vervet
