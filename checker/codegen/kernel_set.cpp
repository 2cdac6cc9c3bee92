#include "codegen/kernel_set.hpp"

#include <utility>

#include "support/memory.hpp"

namespace vervet::codegen {
namespace {

using Clock = std::chrono::steady_clock;

// Measured on the benchmark's models. They need only be right within a few times.
constexpr int64_t nanoseconds_per_instruction = 12'000;
constexpr int64_t nanoseconds_per_module = 2'000'000;
/// Searches that have run this long mostly go on for much longer, so buying early pays.
constexpr int64_t eagerness = 4;
/// Optimising cannot be interrupted, and its time grows faster than a function's size.
constexpr int64_t highest_price = 500'000'000;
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
                     Optimise optimise, const KernelSet* lender)
    : model_(model), signature_(signature), sources_(std::move(sources)), slots_(sources_.size()) {
  std::vector<size_t> own;
  std::vector<KernelSource> wanted;
  for (size_t i = 0; i < slots_.size(); ++i) {
    if (lender != nullptr && is_same(sources_[i], lender->sources_[i])) {
      slots_[i].address = (*lender)[i].address;
      slots_[i].can_fail = lender->can_fail(i);
      slots_[i].price = lender->slots_[i].price;
      slots_[i].claimed = optimise != Optimise::WhenItPays || lender->slots_[i].claimed;
      if (!slots_[i].claimed) ++unoptimised_;
    } else {
      own.push_back(i);
      wanted.push_back(sources_[i]);
    }
  }
  const std::vector<Entry> entries =
      compiler_.compile(model, signature, wanted, optimise == Optimise::AtOnce ? Tier::Optimised : Tier::Quick);
  for (size_t i = 0; i < entries.size(); ++i) {
    Slot& slot = slots_[own[i]];
    slot.address = entries[i].address;
    slot.can_fail = entries[i].can_fail;
    slot.price = static_cast<int64_t>(entries[i].instructions) * nanoseconds_per_instruction;
    slot.claimed = optimise != Optimise::WhenItPays || slot.price > highest_price;
    if (!slot.claimed) ++unoptimised_;
  }
}

Entry KernelSet::diagnostic(size_t kernel) {
  const std::scoped_lock lock(diagnosing_);
  Entry& entry = diagnostics_[kernel];
  if (entry.address == nullptr) entry = extra(sources_[kernel], Tier::Diagnostic);
  return entry;
}

void KernelSet::Stopwatch::start(uint64_t work) {
  // Reading the clock costs as much as a small call, so fewer of those are timed. Primes keep out of step with callers.
  const uint32_t period = work > 2000 ? 7 : work > 100 ? 61 : 509;
  thread_local uint32_t calls = 0;
  if (++calls % period != 0) return;
  weight_ = period;
  last_ = Clock::now();
}

void KernelSet::Stopwatch::charge(size_t kernel) const {
  constexpr int64_t clock_overhead = 20;
  const Clock::time_point now = Clock::now();
  const int64_t elapsed = std::chrono::nanoseconds(now - std::exchange(last_, now)).count();
  Slot& slot = kernels_.slots_[kernel];
  if (slot.claimed.load(std::memory_order_relaxed)) return;
  const int64_t spent = slot.spent += std::max<int64_t>(1, elapsed - clock_overhead) * weight_;
  if (spent * eagerness > slot.price + (4 * nanoseconds_per_module)) kernels_.something_is_hot_ = true;
}

std::vector<size_t> KernelSet::claim_warm_kernels() {
  // Those that are merely warm go along, to share the cost of a module. Other threads take what this one leaves.
  const int64_t shared_price = shared_price_;
  const int64_t largest_purchase = std::max<int64_t>(8'000'000, 4 * shared_price);
  std::vector<size_t> chosen;
  int64_t price = 0;
  int64_t spent = 0;
  for (size_t i = 0; i < slots_.size() && price < largest_purchase; ++i) {
    if (slots_[i].spent * eagerness * 2 < slots_[i].price || slots_[i].claimed) continue;
    chosen.push_back(i);
    price += slots_[i].price;
    spent += slots_[i].spent;
  }
  if (spent * eagerness < shared_price) chosen.clear();
  if (price < largest_purchase || chosen.empty()) something_is_hot_ = false;
  std::erase_if(chosen, [&](size_t i) { return slots_[i].claimed.exchange(true); });
  return chosen;
}

void KernelSet::optimise_what_is_hot() noexcept {
  if (!something_is_hot_.load(std::memory_order_relaxed)) return;
  std::vector<size_t> chosen;
  try {
    chosen = claim_warm_kernels();
    if (chosen.empty()) return;
    if (spare_memory() < least_spare_memory) throw std::bad_alloc();
    std::vector<KernelSource> sources;
    for (const size_t kernel : chosen) sources.push_back(sources_[kernel]);
    const std::vector<Entry> entries = compiler_.compile(model_, signature_, sources, Tier::Optimised);
    for (size_t i = 0; i < chosen.size(); ++i)
      slots_[chosen[i]].address.store(entries[i].address, std::memory_order_release);
    shared_price_ = static_cast<int64_t>(entries[0].shared_instructions) * nanoseconds_per_instruction;
  } catch (const std::exception&) {
    // Unrolled, the code may be past the limit on locals; or memory is short. The quick code is still right.
    something_is_hot_ = false;
  }
  unoptimised_ -= chosen.size();
}

}  // namespace vervet::codegen
