#include "support/thread_pool.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

namespace vervet {
namespace {

/// Waking a sleeping thread takes longer than many a search level, so stay awake for a moment first.
void await_change(const std::atomic<unsigned>& counter, unsigned from) {
  constexpr int most_spins = 500;
  for (int spin = 0; spin < most_spins && counter == from; ++spin) std::this_thread::yield();
  counter.wait(from);
}

}  // namespace

std::jthread start_thread(std::function<void(const std::stop_token&)> work) {
  try {
    return std::jthread(std::move(work));
  } catch (const std::system_error&) {
    throw std::bad_alloc();
  }
}

ThreadPool::~ThreadPool() {
  job_ = nullptr;
  ++jobs_started_;
  jobs_started_.notify_all();
}

void ThreadPool::run(const std::function<void(unsigned)>& job) {
  threads_.reserve(size_);
  for (auto thread = static_cast<unsigned>(threads_.size() + 1); thread < size_; ++thread)
    threads_.push_back(start_thread([this, thread](const std::stop_token&) { serve(thread); }));
  job_ = &job;
  busy_ = size_ - 1;
  ++jobs_started_;
  jobs_started_.notify_all();
  perform(0);
  for (unsigned busy = busy_; busy != 0; busy = busy_) await_change(busy_, busy);
  std::exception_ptr first;
  for (std::exception_ptr& failure : failures_) {
    if (failure) first = std::exchange(failure, nullptr);
  }
  if (first) std::rethrow_exception(first);
}

void ThreadPool::share(size_t count, size_t piece, const std::function<void(size_t, size_t)>& work) {
  if (count <= piece) {
    work(0, count);
    return;
  }
  std::atomic<size_t> next = 0;
  run([&](unsigned) {
    for (size_t begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
      work(begin, std::min(count, begin + piece));
    }
  });
}

void ThreadPool::serve(unsigned thread) {
  for (unsigned jobs_done = 0;; ++jobs_done) {
    await_change(jobs_started_, jobs_done);
    if (job_ == nullptr) return;
    perform(thread);
    if (--busy_ == 0) busy_.notify_one();
  }
}

void ThreadPool::perform(unsigned thread) {
  try {
    (*job_)(thread);
  } catch (...) {
    failures_[thread] = std::current_exception();
  }
}

}  // namespace vervet
