#include "verify/check/reduced_search.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "search/cluster/cluster.hpp"
#include "search/store/state_interner.hpp"

namespace vervet {
namespace {

/// Choosing a stubborn set costs as much as many transitions, so that must save most of the states.
constexpr uint64_t least_saving_by_reordering = 12;

/// An error can stand where a violation would in another order of the steps: in a property whose other operand is false
/// there, or in a loop, which is then not known to be fair.
bool may_hide_verdict(const Exploration& reduced) {
  const auto is_undecided = [](const PropertyStatus& property) { return property.failed && !property.violated; };
  return !reduced.cut_short && ((reduced.graph != nullptr && reduced.status.failed_step) ||
                                std::ranges::any_of(reduced.status.properties, is_undecided));
}

}  // namespace

ReducedSearch::ReducedSearch(const TransitionSystem& system, SearchOptions& search, const Reductions& reductions,
                             Budget& budget)
    : system_(system), search_(search), reductions_(reductions), budget_(budget), forgetful_(system, slots_) {
  // Fairness tells apart the values that an orbit merges, so temporal properties cannot use symmetry.
  if (search.keep_graph) reductions_.symmetry = nullptr;
  // A state may lie deeper in a reduced search, so a limit on depth would hide what it is meant to show.
  if (reductions.partial_order == nullptr || budget.limits().max_depth) reductions_.mode = ReductionMode::Off;
  reorders_ = forgets_ = reductions_.mode == ReductionMode::On;
}

Exploration ReducedSearch::run() {
  prepare_symmetry();
  while (true) {
    configure();
    Exploration found = explore(searched_system(), search_, budget_);
    search_.should_abandon_large = nullptr;
    if (symmetry_ != nullptr && symmetry_->is_refuted()) {
      prepare_symmetry();
    } else if (search_.partial_order != nullptr && !counts(found)) {
      reorders_ = false;
      has_given_up_reordering_ = true;
    } else if (!found.is_abandoned) {
      return found;
    }
  }
}

void ReducedSearch::prepare_symmetry() {
  Symmetry* symmetry = reductions_.symmetry;
  symmetry_ = symmetry != nullptr && symmetry->prepare(search_.properties, budget_) ? symmetry : nullptr;
  is_analysed_ = false;
}

void ReducedSearch::analyse() {
  if (std::exchange(is_analysed_, true)) return;
  // A reduced search meets every kind of error, and so every failure of a symmetry that is tested as it goes.
  const TransitionSystem& code = symmetry_ != nullptr ? symmetry_->instrumented_code() : system_;
  const Observations observations{search_.properties, search_.deadlock, symmetry_ != nullptr,
                                  reductions_.is_for_deadlock};
  may_reorder_ = reductions_.partial_order->prepare(code, observations, budget_);
  if (may_reorder_ && search_.keep_graph && !fairness_ignores_order(system_.signature()))
    may_reorder_ = WeakerFairness(system_).may_decide(search_.properties);
  slots_ = reductions_.partial_order->forgettable(observations);
}

void ReducedSearch::configure() {
  if (reorders_ || forgets_) analyse();
  reorders_ &= may_reorder_;
  forgets_ &= !slots_.empty();
  search_.partial_order = reorders_ ? reductions_.partial_order : nullptr;
  search_.symmetry = symmetry_ != nullptr && forgets_ ? &forgetful_symmetry_.emplace(*symmetry_, slots_) : symmetry_;
  weaker_fairness_.reset();
  if (reorders_ && search_.keep_graph && !fairness_ignores_order(system_.signature()))
    weaker_fairness_.emplace(searched_system());
  search_.must_pay = reductions_.mode == ReductionMode::Auto;
  if (search_.must_pay && !reorders_)
    search_.should_abandon_large = std::bind_front(&ReducedSearch::finds_reduction_that_pays, this);
}

bool ReducedSearch::counts(const Exploration& found) const {
  if (found.is_abandoned || may_hide_verdict(found)) return false;
  return !weaker_fairness_ || weaker_fairness_->decides(search_.properties, found, budget_);
}

const TransitionSystem& ReducedSearch::searched_system() const { return forgets_ ? forgetful_ : system_; }

const TransitionSystem& ReducedSearch::judged_system() const {
  return weaker_fairness_ ? *weaker_fairness_ : searched_system();
}

void ReducedSearch::finish_evidence(Evidence& evidence) const {
  if (forgets_) recall_values(system_, evidence, budget_);
  if (search_.partial_order == nullptr || !evidence.trace) return;
  evidence.trace->doubt_shortest();
  evidence.notes.emplace_back(
      "the search was reduced, so there may be a shorter run; --reduction off finds the shortest");
}

// ---- Trials. They count states and not time, so they give the same answer wherever memory suffices.

struct ReducedSearch::Trial {
  Trial(const ReducedSearch& owner, uint64_t states, const PartialOrder* partial_order)
      : budget({.max_states = states,
                .max_memory = owner.budget_.limits().max_memory,
                .interrupt = &owner.budget_.stop_flag()}) {
    // The search that is waiting for the trial must be the only one that can refute its symmetry.
    const bool is_proved = owner.symmetry_ != nullptr && &owner.symmetry_->instrumented_system() == &owner.system_;
    found = explore(owner.searched_system(),
                    {.properties = owner.search_.properties,
                     .keep_graph = owner.search_.keep_graph,
                     .symmetry = is_proved ? owner.search_.symmetry : nullptr,
                     .partial_order = partial_order},
                    budget);
    owner.budget_.throw_if_stopped();
  }

  /// The depth that it reached with its states, or the most that there is if it needed no more.
  uint64_t depth() const { return found.hit_limit ? found.depth : UINT64_MAX; }

  Budget budget;
  Exploration found;
};

bool ReducedSearch::finds_reduction_that_pays(uint64_t states) {
  Choice choice;
  together(search_.cluster, "trials", [&] { choice = choose_by_trials(states); });
  // A lack of memory may have cut one rank's trials short, and all ranks must search the same system.
  reorders_ = on_all_ranks(search_.cluster, "reorders", choice.reorders);
  const bool begins_to_forget = on_all_ranks(search_.cluster, "forgets", choice.begins_to_forget);
  forgets_ |= begins_to_forget;
  return reorders_ || begins_to_forget;
}

ReducedSearch::Choice ReducedSearch::choose_by_trials(uint64_t states) {
  analyse();
  const bool tries_reordering = may_reorder_ && !has_given_up_reordering_;
  const bool tries_forgetting = !forgets_ && !slots_.empty();
  if (!tries_reordering && !tries_forgetting) return {};
  const uint64_t sample = std::max<uint64_t>(2'000, states / 400);
  Trial full(*this, least_saving_by_reordering * sample, nullptr);
  // If memory ended that trial, the other gets fewer states too. Otherwise a small saving would pass for a large one,
  // and take the search away from the compact store just when it needs that.
  const uint64_t matching_sample = full.found.hit_limit ? full.found.states / least_saving_by_reordering : sample;
  std::optional<Trial> reduced;
  if (tries_reordering && matching_sample > 0) reduced.emplace(*this, matching_sample, reductions_.partial_order);
  const bool reorders = reduced && reduced->depth() > full.depth();
  return {reorders, tries_forgetting && forgetting_pays(reduced && reorders ? *reduced : full)};
}

/// Forgetting costs little, so it is enough that it merges a third of the first states.
bool ReducedSearch::forgetting_pays(Trial& trial) const {
  Budget& own = trial.budget;
  const Exploration& found = trial.found;
  const ModelSignature& signature = system_.signature();
  const auto canonicaliser = symmetry_ != nullptr ? symmetry_->canonicaliser(&own.stop_flag()) : nullptr;
  StateInterner before(signature.state_bits, own.memory());
  StateInterner after(signature.state_bits, own.memory());
  std::vector<Word> state(signature.words());
  const auto add_to = [&](StateInterner& orbits) {
    if (canonicaliser != nullptr) canonicaliser->canonicalise(state.data(), 1);
    orbits.intern(state.data());
  };
  const std::optional<std::string> limit = own.attempt([&] {
    for (const IdRange ids : found.store->all_ids()) {
      for (uint64_t id = ids.begin; id < ids.end; ++id) {
        found.store->load({id, id + 1}, state.data());
        add_to(before);
        slots_.forget(state.data());
        add_to(after);
      }
    }
  });
  return !limit && 3 * uint64_t{after.size()} <= 2 * uint64_t{before.size()};
}

}  // namespace vervet
