#include "lsp/background.hpp"

#include <chrono>
#include <utility>

namespace vervet::lsp {

BackgroundWorker::BackgroundWorker(std::function<void()> on_idle)
    : on_idle_(std::move(on_idle)), thread_([this](const std::stop_token& finished) { work(finished); }) {}

void BackgroundWorker::replace_job(Job job) {
  const std::scoped_lock lock(mutex_);
  waiting_ = std::move(job);
  ++jobs_given_;
  cancelled_ = true;
  changed_.notify_one();
}

void BackgroundWorker::work(const std::stop_token& finished) {
  constexpr auto pause = std::chrono::milliseconds(200);
  std::unique_lock lock(mutex_);
  while (!finished.stop_requested()) {
    if (!changed_.wait_for(lock, finished, std::chrono::seconds(1), [&] { return waiting_ != nullptr; })) {
      lock.unlock();
      if (!finished.stop_requested()) on_idle_();
      lock.lock();
      continue;
    }
    const uint64_t given = jobs_given_;
    if (changed_.wait_for(lock, finished, pause, [&] { return jobs_given_ != given; })) continue;
    const Job job = std::exchange(waiting_, nullptr);
    cancelled_ = false;
    lock.unlock();
    job(cancelled_);
    lock.lock();
  }
}

}  // namespace vervet::lsp
