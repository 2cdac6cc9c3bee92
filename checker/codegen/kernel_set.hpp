// Tiered compilation. Each kernel of a model starts as code that is quick to compile, and is optimised once the time
// spent in it nears the time that optimising it would take.
#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "codegen/compiled_model.hpp"
#include "codegen/compiler.hpp"

namespace vervet::codegen {

class KernelSet {
 public:
  /// A kernel whose source is the same in `parent` is taken from there, and may still be optimised here.
  KernelSet(const ir::Model& model, const ModelSignature& signature, std::vector<KernelSource> sources,
            Optimise optimise, const KernelSet* parent, const std::atomic<bool>* stop);

  CompiledKernel operator[](size_t kernel) const { return {records_[kernel].address.load(std::memory_order_acquire)}; }
  bool can_fail(size_t kernel) const { return records_[kernel].can_fail; }
  /// One step of the kernel may take as long as two to this power ordinary steps.
  unsigned log_weight(size_t kernel) const { return records_[kernel].log_weight; }
  /// The same kernel, compiled to say why it fails.
  CompiledKernel diagnostic(size_t kernel);
  CompiledKernel extra(const KernelSource& source, Tier tier) {
    return compiler_.compile(model_, signature_, {&source, 1}, tier)[0];
  }

  /// Lives for one call of `expand` or `test`. It times a sample of those calls, and at the end of one optimises the
  /// kernels that have become worth it.
  class Profiler {
   public:
    Profiler(KernelSet& kernels, uint64_t cases, const std::atomic<bool>* stop) : kernels_(kernels), stop_(stop) {
      if (kernels.unoptimised_.load(std::memory_order_relaxed) > 0) maybe_sample(cases);
    }
    Profiler(const Profiler&) = delete;
    Profiler& operator=(const Profiler&) = delete;
    ~Profiler() {
      if (weight_ > 0) kernels_.optimise_hot_kernels(charged_, stop_);
    }

    /// Charges this kernel with the time since the last charge.
    void charge(size_t kernel) {
      if (weight_ > 0) charge_sample(kernel);
    }

   private:
    void maybe_sample(uint64_t cases);
    void charge_sample(size_t kernel);

    KernelSet& kernels_;
    const std::atomic<bool>* stop_;
    /// How many calls this one stands for, or 0 if it is not timed.
    int64_t weight_ = 0;
    int64_t charged_ = 0;
    std::chrono::steady_clock::time_point last_;
  };

 private:
  /// All times are in nanoseconds.
  struct Record {
    std::atomic<void*> address;
    bool can_fail = true;
    uint8_t log_weight = 0;
    /// Whether it is optimised, is being optimised, or never will be.
    std::atomic<bool> claimed = false;
    int64_t compile_cost = 0;
    std::atomic<int64_t> run_time = 0;
  };

  std::vector<size_t> claim_warm_kernels();
  void optimise_hot_kernels(int64_t charged, const std::atomic<bool>* stop) noexcept;

  const ir::Model& model_;
  const ModelSignature& signature_;
  std::vector<KernelSource> sources_;
  Compiler compiler_;
  std::vector<Record> records_;
  std::atomic<size_t> unoptimised_ = 0;
  std::atomic<bool> has_hot_kernel_ = false;
  /// The cost of the functions that the kernels of the last module call. The next module may need them again.
  std::atomic<int64_t> shared_compile_cost_ = 0;
  /// The measured totals of the time in unoptimised kernels, and of the time in the optimiser.
  std::atomic<int64_t> run_time_ = 0;
  std::atomic<int64_t> compile_time_ = 0;
  std::mutex diagnosing_;
  std::map<size_t, CompiledKernel> diagnostics_;
};

}  // namespace vervet::codegen
