#include "verify/mutation/mutate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "support/thread_pool.hpp"
#include "system/bare_system.hpp"
#include "verify/diff/compare.hpp"
#include "verify/mutation/mutant.hpp"

namespace vervet {
namespace {

// Unless the user says otherwise, a mutant may be this much larger and slower than the original.
constexpr uint64_t growth_allowed = 20;
constexpr uint64_t states_always_allowed = 2'000'000;
constexpr double slowdown_allowed = 200;
constexpr double seconds_always_allowed = 20;
/// Up to this size, each thread takes mutants of its own. Past it they share each search, and so its memory.
constexpr uint64_t small_search_bytes = 128 << 20;
/// From this many transitions, over all mutants, optimising the shared code pays.
constexpr uint64_t transitions_worth_optimising_an_action = 500'000;

class Unexplained final : public BareSystem {
 public:
  explicit Unexplained(const System& system) : system_(system) {}

  const ModelSignature& signature() const override { return system_.signature(); }
  void expand(StateBatch states, Range& steps, Successors& out) const override { system_.expand(states, steps, out); }
  void test(PredicateId predicate, Range instances, const PredicateBatch& cases, Truth* out) const override {
    system_.test(predicate, instances, cases, out);
  }

 private:
  const System& system_;
};

class Trials {
 public:
  Trials(const codegen::NativeSystem& original, const CheckResult& baseline, const MutateOptions& options,
         Budget& whole)
      : original_(original), options_(options), whole_(whole), each_(options.check) {
    Limits& limits = each_.limits;
    limits.max_states = limits.max_states.value_or(std::max(states_always_allowed, growth_allowed * baseline.states));
    limits.timeout_seconds = options.mutant_timeout.value_or(
        std::max(seconds_always_allowed, std::ceil(slowdown_allowed * baseline.seconds)));
    limits.interrupt = &whole.stop_flag();
    limits.on_progress = {};
    each_.fail_fast = true;
    const uint64_t room_for_each =
        std::min<uint64_t>(*limits.max_states, Store::most_states) * (original.signature().words() + 1) * sizeof(Word);
    if (room_for_each <= std::min<uint64_t>(small_search_bytes, whole.memory().left() / 4 / each_.threads))
      side_by_side_ = std::exchange(each_.threads, 1);
    for (const PropertyResult& property : baseline.properties) {
      const PropertyKind kind = property.heading.kind;
      if (kind != PropertyKind::Deadlock && kind != PropertyKind::Errors) idle_.push_back(property.heading.name);
      if (property.outcome() == Result::Vacuous) vacuous_.insert(property.heading.name);
    }
  }

  /// Returns the properties that caught nothing.
  std::vector<std::string> run(std::vector<Mutant>& mutants) && {
    std::atomic<size_t> next = 0;
    size_t done = 0;
    ThreadPool(side_by_side_).run([&](unsigned) {
      for (size_t index = next++; index < mutants.size(); index = next++) {
        Mutant& mutant = mutants[index];
        if (!whole_.stopped()) try_out(mutant);
        if (whole_.stopped() && mutant.fate == Fate::Undecided) mutant.reason = whole_.why_stopped();
        const std::scoped_lock lock(mutex_);
        if (options_.on_progress) options_.on_progress(++done, mutants.size());
      }
    });
    // A mutant that was never tried might have been caught by any of them.
    return whole_.stopped() ? std::vector<std::string>{} : std::move(idle_);
  }

 private:
  void try_out(Mutant& mutant) {
    try {
      const auto compiled = codegen::compile_variant(make_mutant(original_.model(), mutant.mutation), original_);
      const Comparison comparison =
          compare({original_.model(), original_}, {compiled->model(), *compiled}, each_.threads, each_.limits);
      if (!comparison.divergence && !comparison.unfinished) {
        mutant.fate = Fate::Equivalent;
      } else {
        judge(mutant, Unexplained(*compiled), comparison);
      }
    } catch (const InputError& error) {
      mutant.reason = error.what();
    } catch (const std::bad_alloc&) {
      if (mutant.fate == Fate::Undecided) mutant.reason = whole_.why_out_of_memory();
    }
  }

  void judge(Mutant& mutant, const System& system, const Comparison& comparison) {
    const CheckResult result = check(system, each_);
    if (const PropertyResult* killer = credit(result)) {
      mutant.fate = Fate::Killed;
      mutant.reason = killer->heading.name;
      if (result.cut_short && !whole_.stopped()) ask_the_idle(system);
    } else if (result.result() == Result::Incomplete || comparison.unfinished) {
      mutant.reason = result.cut_short.value_or(comparison.unfinished.value_or("a property was left undecided"));
    } else {
      mutant.fate = Fate::Survived;
    }
  }

  /// Notes the properties that would turn `vervet check` red, and returns the one that says most.
  const PropertyResult* credit(const CheckResult& result) {
    const std::scoped_lock lock(mutex_);
    const PropertyResult* killer = nullptr;
    for (const PropertyResult& property : result.properties) {
      const Result outcome = property.outcome();
      if (outcome != Result::Violated && (outcome != Result::Vacuous || vacuous_.contains(property.heading.name)))
        continue;
      std::erase(idle_, property.heading.name);
      if (killer == nullptr || outcome > killer->outcome()) killer = &property;
    }
    return killer;
  }

  /// The check stopped at the first violation, which may have hidden one of a property that has yet to catch anything.
  void ask_the_idle(const System& system) {
    CheckOptions rest = each_;
    rest.fail_fast = false;
    {
      const std::scoped_lock lock(mutex_);
      rest.only = idle_;
    }
    if (!rest.only.empty()) credit(check(system, rest));
  }

  const codegen::NativeSystem& original_;
  const MutateOptions& options_;
  Budget& whole_;
  CheckOptions each_;
  unsigned side_by_side_ = 1;
  std::set<std::string> vacuous_;
  std::mutex mutex_;
  std::vector<std::string> idle_;
};

}  // namespace

size_t MutationResult::count(Fate fate) const {
  return static_cast<size_t>(std::ranges::count(mutants, fate, &Mutant::fate));
}

std::optional<double> MutationResult::score() const {
  const size_t different = mutants.size() - count(Fate::Equivalent);
  if (different == 0) return std::nullopt;
  return 100 * static_cast<double>(count(Fate::Killed)) / static_cast<double>(different);
}

Result MutationResult::result(std::optional<double> least_score) const {
  if (was_refused()) return baseline.result();
  if (!score()) return Result::Vacuous;
  const size_t undecided = count(Fate::Undecided);
  if (!least_score) return undecided > 0 ? Result::Incomplete : baseline.result();
  if (*score() >= *least_score) return baseline.result();
  const double best = 100 * static_cast<double>(count(Fate::Killed) + undecided) /
                      static_cast<double>(mutants.size() - count(Fate::Equivalent));
  return best >= *least_score ? Result::Incomplete : Result::Violated;
}

MutationResult mutate(const std::shared_ptr<ir::Model>& model, const MutateOptions& options) {
  Limits overall = options.check.limits;
  overall.on_progress = {};
  Budget whole(overall);
  MutationResult result{.original = codegen::compile(model)};
  result.baseline = check(*result.original, options.check);
  if (!result.was_refused()) {
    for (Mutation& mutation : list_mutations(*model)) result.mutants.push_back({std::move(mutation)});
    const size_t kernels = model->actions.size() + model->predicates.size();
    const bool pays =
        result.baseline.transitions * result.mutants.size() > transitions_worth_optimising_an_action * kernels;
    const auto optimised = pays ? codegen::compile(model, codegen::Optimise::AtOnce) : nullptr;
    result.caught_nothing =
        Trials(pays ? *optimised : *result.original, result.baseline, options, whole).run(result.mutants);
  }
  result.seconds = whole.seconds();
  return result;
}

}  // namespace vervet
