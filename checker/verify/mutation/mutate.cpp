#include "verify/mutation/mutate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/thread_pool.hpp"
#include "verify/diff/compare.hpp"

namespace vervet {
namespace {

// Unless the user says otherwise, a mutant may be this much larger and slower than the original.
constexpr uint64_t growth_allowed = 20;
constexpr uint64_t states_always_allowed = 2'000'000;
constexpr double slowdown_allowed = 200;
constexpr double seconds_always_allowed = 20;
/// Up to this size, each thread takes mutants of its own. Past it, the threads share each search, and so its memory.
constexpr uint64_t small_search_bytes = 128 << 20;
/// Optimising the code that mutants share pays from this many transitions for each kernel, over all the mutants.
constexpr uint64_t transitions_worth_optimising = 500'000;

CheckOptions options_for_each_mutant(const MutateOptions& options, const CheckResult& baseline,
                                     const ModelSignature& signature, Budget& whole) {
  CheckOptions each = options.check;
  each.fail_fast = true;
  Limits& limits = each.limits;
  const uint64_t max_states =
      limits.max_states.value_or(std::max(states_always_allowed, growth_allowed * baseline.states));
  limits.max_states = max_states;
  limits.timeout_seconds =
      options.mutant_timeout.value_or(std::max(seconds_always_allowed, std::ceil(slowdown_allowed * baseline.seconds)));
  limits.timeout_start.reset();
  limits.grace_seconds = 0;
  limits.interrupt = &whole.stop_flag();
  limits.on_progress = {};
  const uint64_t bytes =
      std::min<uint64_t>(max_states, StateTable::most_states) * (signature.words() + 1) * sizeof(Word);
  if (bytes <= std::min<uint64_t>(small_search_bytes, whole.memory().left() / 4 / each.threads)) {
    limits.concurrent_jobs = each.threads;
    each.threads = 1;
  }
  return each;
}

bool is_written_by_user(PropertyKind kind) {
  return kind != PropertyKind::Deadlock && kind != PropertyKind::Errors && kind != PropertyKind::Action &&
         kind != PropertyKind::Disabled && kind != PropertyKind::Time;
}

class MutantRunner {
 public:
  MutantRunner(const codegen::CompiledModel& original, const CheckResult& baseline, const MutateOptions& options,
               Budget& whole)
      : original_(original),
        options_(options),
        whole_(whole),
        each_(options_for_each_mutant(options, baseline, original.signature(), whole)) {
    for (const PropertyResult& property : baseline.properties) {
      if (is_written_by_user(property.heading.kind)) caught_nothing_.push_back(property.heading.name);
      if (property.outcome() == Result::Vacuous) vacuous_in_original_.insert(property.heading.name);
    }
  }

  /// Returns the properties that caught nothing.
  std::vector<std::string> run(std::vector<Mutant>& mutants) && {
    std::atomic<size_t> next = 0;
    size_t done = 0;
    ThreadPool(each_.limits.concurrent_jobs).run([&](unsigned) {
      for (size_t index = next++; index < mutants.size(); index = next++) {
        Mutant& mutant = mutants[index];
        if (!whole_.stopped()) run_one(mutant);
        if (whole_.stopped() && mutant.status == MutantStatus::Undecided) mutant.reason = whole_.why_stopped();
        const std::scoped_lock lock(mutex_);
        if (options_.on_progress) options_.on_progress(++done, mutants.size());
      }
    });
    // A mutant that was never tried might have been caught by any of them.
    return whole_.stopped() ? std::vector<std::string>{} : std::move(caught_nothing_);
  }

 private:
  void run_one(Mutant& mutant) {
    try {
      const auto compiled = codegen::compile_variant(make_mutant(original_.model(), mutant.mutation), original_);
      const Comparison comparison =
          compare(original_, *compiled, {.threads = each_.threads, .limits = each_.limits, .traces = false});
      if (comparison.differs || comparison.unfinished) {
        judge(mutant, *compiled, comparison);
      } else {
        mutant.status = MutantStatus::Equivalent;
      }
    } catch (const InputError& error) {
      if (mutant.status == MutantStatus::Undecided) mutant.reason = error.what();
    } catch (const std::bad_alloc&) {
      if (mutant.status == MutantStatus::Undecided) mutant.reason = whole_.why_out_of_memory();
    }
  }

  void judge(Mutant& mutant, const TransitionSystem& system, const Comparison& comparison) {
    const CheckResult result = check(system, nullptr, each_);
    if (const PropertyResult* killer = credit_killers(result)) {
      mutant.status = MutantStatus::Killed;
      mutant.reason = killer->heading.name;
      if (result.cut_short && !whole_.stopped()) check_uncredited_properties(system);
    } else if (result.result() == Result::Incomplete || comparison.unfinished) {
      mutant.reason = result.cut_short.value_or(comparison.unfinished.value_or("a property was left undecided"));
    } else {
      mutant.status = MutantStatus::Survived;
    }
  }

  /// An action that the mutant never enables does not kill it, because no property noticed that.
  bool kills(const PropertyResult& property) const {
    if (property.outcome() == Result::Violated) return true;
    return property.outcome() == Result::Vacuous && property.heading.kind != PropertyKind::Action &&
           !vacuous_in_original_.contains(property.heading.name);
  }

  /// Notes that the properties which kill the mutant have caught something. Returns the first with the worst outcome.
  const PropertyResult* credit_killers(const CheckResult& result) {
    const std::scoped_lock lock(mutex_);
    const PropertyResult* killer = nullptr;
    for (const PropertyResult& property : result.properties) {
      if (!kills(property)) continue;
      std::erase(caught_nothing_, property.heading.name);
      if (killer == nullptr || property.outcome() > killer->outcome()) killer = &property;
    }
    return killer;
  }

  /// The check stopped at the first violation, which may have hidden one of a property that has yet to catch anything.
  void check_uncredited_properties(const TransitionSystem& system) {
    CheckOptions rest = each_;
    rest.fail_fast = false;
    {
      const std::scoped_lock lock(mutex_);
      rest.only = caught_nothing_;
    }
    if (!rest.only.empty()) credit_killers(check(system, nullptr, rest));
  }

  const codegen::CompiledModel& original_;
  const MutateOptions& options_;
  Budget& whole_;
  CheckOptions each_;
  std::set<std::string> vacuous_in_original_;
  std::mutex mutex_;
  std::vector<std::string> caught_nothing_;
};

}  // namespace

size_t MutationResult::count(MutantStatus status) const {
  return static_cast<size_t>(std::ranges::count(mutants, status, &Mutant::status));
}

std::optional<double> MutationResult::score() const {
  const size_t different = mutants.size() - count(MutantStatus::Equivalent);
  if (different == 0) return std::nullopt;
  return 100 * static_cast<double>(count(MutantStatus::Killed)) / static_cast<double>(different);
}

Result MutationResult::result(std::optional<double> least_score) const {
  if (was_refused()) return baseline.result();
  const std::optional<double> reached = score();
  if (!reached) return Result::Vacuous;
  const size_t undecided = count(MutantStatus::Undecided);
  if (!least_score) return undecided > 0 ? Result::Incomplete : baseline.result();
  if (*reached >= *least_score) return baseline.result();
  const double best = 100 * static_cast<double>(count(MutantStatus::Killed) + undecided) /
                      static_cast<double>(mutants.size() - count(MutantStatus::Equivalent));
  return best >= *least_score ? Result::Incomplete : Result::Violated;
}

MutationResult mutate(const std::shared_ptr<ir::Model>& model, const MutateOptions& options) {
  Limits overall = options.check.limits;
  overall.on_progress = {};
  Budget whole(overall);
  MutationResult result{.original = codegen::compile_within(model, overall)};
  result.baseline = check(*result.original, options.check);
  if (!result.was_refused()) {
    for (Mutation& mutation : list_mutations(*model)) result.mutants.push_back({std::move(mutation)});
    const size_t kernels = model->actions.size() + model->predicates.size();
    const uint64_t transitions = result.baseline.transitions * result.mutants.size();
    std::unique_ptr<codegen::CompiledModel> optimised;
    if (transitions > transitions_worth_optimising * kernels)
      whole.attempt([&] { optimised = codegen::compile(model, codegen::Optimise::AtOnce, &whole.stop_flag()); });
    MutantRunner runner(optimised != nullptr ? *optimised : *result.original, result.baseline, options, whole);
    result.caught_nothing = std::move(runner).run(result.mutants);
  }
  result.seconds = whole.seconds();
  return result;
}

}  // namespace vervet
