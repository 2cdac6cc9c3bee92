#include "codegen/kernel_set.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/memory.hpp"

namespace vervet::codegen {
namespace {

using Clock = std::chrono::steady_clock;

// Times in nanoseconds, measured on the benchmark's models. They need only be right within a few times.
constexpr int64_t cost_per_instruction = 12'000;
constexpr int64_t cost_per_module = 2'000'000;
/// The part of a call that optimising cannot save: getting there, fetching the code, and reading the clock.
constexpr int64_t call_overhead = 250;
/// A search that has run for a while mostly goes on much longer, so a kernel is optimised when it has taken this
/// fraction of its compile cost.
constexpr int64_t eagerness = 4;
/// That guess may be wrong, so the optimiser's total time never gets further than this ahead of the kernels'.
constexpr int64_t largest_advance = 500'000'000;
/// The time to optimise a function grows faster than its size, so a kernel above this cost is left as it is.
constexpr int64_t highest_compile_cost = 500'000'000;
/// A module cannot be interrupted, and takes memory in proportion to its size.
constexpr size_t kernels_in_a_module = 1000;
/// LLVM is not written to run out of memory, so it is not asked to optimise with less than this.
constexpr size_t least_spare_memory = size_t{24} << 20;

bool is_same(const KernelSource& a, const KernelSource& b) {
  if (const auto* predicate = std::get_if<ir::Predicate>(&a))
    return predicate->function == std::get<ir::Predicate>(b).function;
  const ir::Action& one = *std::get<const ir::Action*>(a);
  const ir::Action& other = *std::get<const ir::Action*>(b);
  return one.effect == other.effect && one.guard == other.guard && one.hooks == other.hooks;
}

}  // namespace

KernelSet::KernelSet(const ir::Model& model, const ModelSignature& signature, std::vector<KernelSource> sources,
                     Optimise optimise, const KernelSet* parent, const std::atomic<bool>* stop)
    : model_(model), signature_(signature), sources_(std::move(sources)), records_(sources_.size()) {
  std::vector<Record*> own;
  std::vector<KernelSource> wanted;
  for (size_t i = 0; i < records_.size(); ++i) {
    if (parent != nullptr && is_same(sources_[i], parent->sources_[i])) {
      const Record& inherited = parent->records_[i];
      // The flag is read first, so that a kernel which is optimised meanwhile is at worst optimised twice.
      records_[i].claimed = inherited.claimed.load();
      records_[i].address = inherited.address.load();
      records_[i].can_fail = inherited.can_fail;
      records_[i].log_weight = inherited.log_weight;
      records_[i].compile_cost = inherited.compile_cost;
    } else {
      own.push_back(&records_[i]);
      wanted.push_back(sources_[i]);
    }
  }
  const Tier tier = optimise == Optimise::AtOnce ? Tier::Optimised : Tier::Quick;
  std::vector<CompiledKernel> kernels;
  while (kernels.size() < wanted.size()) {
    // Each module compiles the functions that its kernels call, so where those are large it takes more kernels.
    const size_t shared = kernels.empty() ? 0 : kernels.back().shared_instructions;
    const size_t count = std::min(kernels_in_a_module + (shared / 8), wanted.size() - kernels.size());
    const auto module = compiler_.compile(model, signature, {&wanted[kernels.size()], count}, tier, stop);
    kernels.insert(kernels.end(), module.begin(), module.end());
  }
  for (size_t i = 0; i < kernels.size(); ++i) {
    constexpr uint64_t ordinary_work = 128;
    constexpr uint64_t heaviest = 1 << 16;
    own[i]->address = kernels[i].address;
    own[i]->can_fail = kernels[i].can_fail;
    own[i]->log_weight = static_cast<uint8_t>(std::bit_width(std::min(kernels[i].work / ordinary_work, heaviest)));
    own[i]->compile_cost = static_cast<int64_t>(kernels[i].instructions) * cost_per_instruction;
  }
  for (Record& record : records_) {
    if (optimise != Optimise::WhenItPays || record.compile_cost > highest_compile_cost) record.claimed = true;
    if (!record.claimed) ++unoptimised_;
  }
}

CompiledKernel KernelSet::diagnostic(size_t kernel) {
  const std::scoped_lock lock(diagnosing_);
  CompiledKernel& compiled = diagnostics_[kernel];
  if (compiled.address == nullptr) compiled = extra(sources_[kernel], Tier::Diagnostic);
  return compiled;
}

void KernelSet::Profiler::maybe_sample(uint64_t cases) {
  // Reading the clock costs as much as a small call, so fewer of those are timed. Primes keep out of step with callers.
  uint32_t period = 509;
  if (cases > 100) period = 61;
  if (cases > 2000) period = 7;
  thread_local uint32_t calls = 0;
  if (++calls % period != 0) return;
  weight_ = period;
  last_ = Clock::now();
}

void KernelSet::Profiler::charge_sample(size_t kernel) {
  const Clock::time_point now = Clock::now();
  const int64_t elapsed = std::chrono::nanoseconds(now - std::exchange(last_, now)).count();
  Record& record = kernels_.records_[kernel];
  if (elapsed <= call_overhead || record.claimed.load(std::memory_order_relaxed)) return;
  const int64_t charge = (elapsed - call_overhead) * weight_;
  charged_ += charge;
  record.run_time += charge;
  if (record.run_time * eagerness > record.compile_cost + (4 * cost_per_module)) kernels_.has_hot_kernel_ = true;
}

std::vector<size_t> KernelSet::claim_warm_kernels() {
  // Kernels that are merely warm go along, to share the cost of a module. Other threads take what this one leaves.
  const int64_t shared_cost = shared_compile_cost_;
  const int64_t largest_module = std::max(4 * cost_per_module, 4 * shared_cost);
  std::vector<size_t> chosen;
  int64_t cost = 0;
  int64_t run_time = 0;
  for (size_t i = 0; i < records_.size() && cost < largest_module; ++i) {
    if (records_[i].run_time * eagerness * 2 < records_[i].compile_cost || records_[i].claimed) continue;
    chosen.push_back(i);
    cost += records_[i].compile_cost;
    run_time += records_[i].run_time;
  }
  if (run_time * eagerness < shared_cost) chosen.clear();
  if (cost < largest_module || chosen.empty()) has_hot_kernel_ = false;
  std::erase_if(chosen, [&](size_t i) { return records_[i].claimed.exchange(true); });
  return chosen;
}

void KernelSet::optimise_hot_kernels(int64_t charged, const std::atomic<bool>* stop) noexcept {
  run_time_ += charged;
  if (!has_hot_kernel_.load(std::memory_order_relaxed) || compile_time_ > run_time_ + largest_advance) return;
  const Clock::time_point start = Clock::now();
  std::vector<size_t> chosen;
  try {
    chosen = claim_warm_kernels();
    if (chosen.empty()) return;
    if (spare_memory() < least_spare_memory) throw std::bad_alloc();
    std::vector<KernelSource> sources;
    for (const size_t kernel : chosen) sources.push_back(sources_[kernel]);
    const std::vector<CompiledKernel> kernels = compiler_.compile(model_, signature_, sources, Tier::Optimised, stop);
    for (size_t i = 0; i < chosen.size(); ++i)
      records_[chosen[i]].address.store(kernels[i].address, std::memory_order_release);
    shared_compile_cost_ = static_cast<int64_t>(kernels[0].shared_instructions) * cost_per_instruction;
  } catch (const std::exception&) {
    // The unrolled code is past the limit on locals, memory is short, or time is up. The quick code is still right.
    has_hot_kernel_ = false;
  }
  compile_time_ += std::chrono::nanoseconds(Clock::now() - start).count();
  unoptimised_ -= chosen.size();
}

}  // namespace vervet::codegen
