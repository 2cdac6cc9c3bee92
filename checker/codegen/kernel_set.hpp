// The kernels of one model, each replaced by an optimised one once it has proved hot. Optimising is a purchase
// and quick code a rent, so a kernel is optimised when the time that it has taken nears the price.
#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "codegen/compiler.hpp"
#include "codegen/native_system.hpp"

namespace vervet::codegen {

class KernelSet {
 public:
  /// A kernel whose source is the same in `lender` is taken from there, and may still be optimised here.
  KernelSet(const ir::Model& model, const ModelSignature& signature, std::vector<KernelSource> sources,
            Optimise optimise, const KernelSet* lender = nullptr);

  Entry operator[](size_t kernel) const { return {slots_[kernel].address.load(std::memory_order_acquire)}; }
  bool can_fail(size_t kernel) const { return slots_[kernel].can_fail; }
  /// The same kernel, compiled to say why it fails.
  Entry diagnostic(size_t kernel);
  Entry extra(const KernelSource& source, Tier tier) {
    return compiler_.compile(model_, signature_, {&source, 1}, tier)[0];
  }

  /// Times a sample of the calls, and at its end optimises what has become worth it.
  class Stopwatch {
   public:
    Stopwatch(KernelSet& kernels, uint64_t work) : kernels_(kernels) {
      if (kernels.unoptimised_.load(std::memory_order_relaxed) > 0) start(work);
    }
    Stopwatch(const Stopwatch&) = delete;
    Stopwatch& operator=(const Stopwatch&) = delete;
    ~Stopwatch() {
      if (weight_ > 0) kernels_.optimise_what_is_hot();
    }

    /// Charges the time since the last lap to this kernel.
    void lap(size_t kernel) const {
      if (weight_ > 0) charge(kernel);
    }

   private:
    void start(uint64_t work);
    void charge(size_t kernel) const;

    KernelSet& kernels_;
    /// How many calls this one stands for, or 0 if it is not timed.
    int64_t weight_ = 0;
    mutable std::chrono::steady_clock::time_point last_;
  };

 private:
  struct Slot {
    std::atomic<void*> address;
    bool can_fail = true;
    /// In nanoseconds: what optimising it would take, and what it has taken so far.
    int64_t price = 0;
    std::atomic<int64_t> spent = 0;
    std::atomic<bool> claimed = false;
  };

  std::vector<size_t> claim_warm_kernels();
  void optimise_what_is_hot() noexcept;

  const ir::Model& model_;
  const ModelSignature& signature_;
  std::vector<KernelSource> sources_;
  Compiler compiler_;
  std::vector<Slot> slots_;
  std::atomic<size_t> unoptimised_ = 0;
  std::atomic<bool> something_is_hot_ = false;
  /// What the last purchase paid for the functions that its kernels call. The next may have to pay it again.
  std::atomic<int64_t> shared_price_ = 0;
  std::mutex diagnosing_;
  std::map<size_t, Entry> diagnostics_;
};

}  // namespace vervet::codegen
