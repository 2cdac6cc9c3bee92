// One thread that does the latest job it was given, once the typing has paused.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

namespace vervet::lsp {

class BackgroundWorker {
 public:
  /// It must not throw, and should end soon after the flag is set.
  using Job = std::function<void(const std::atomic<bool>& cancelled)>;

  /// `on_idle` is called about once a second while there is no job. It must not throw, and may give a job.
  explicit BackgroundWorker(std::function<void()> on_idle);
  BackgroundWorker(const BackgroundWorker&) = delete;
  BackgroundWorker& operator=(const BackgroundWorker&) = delete;
  ~BackgroundWorker() { replace_job(nullptr); }

  /// Cancels the job that runs or waits, and does not wait for it to end.
  void replace_job(Job job);

 private:
  void work(const std::stop_token& finished);

  std::function<void()> on_idle_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Job waiting_;
  uint64_t jobs_given_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::jthread thread_;
};

}  // namespace vervet::lsp
