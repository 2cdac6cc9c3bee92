#include "search/safety_monitor.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <utility>

namespace vervet {
namespace {

using Scope = PredicateInfo::Scope;

constexpr uint32_t truths_at_once = 16384;

/// Calls `visit` with each position that has the truth.
template <class Visit>
void for_each_equal(std::span<const Truth> truths, Truth sought, const Visit& visit) {
  for (size_t from = 0; from < truths.size(); ++from) {
    const void* found = std::memchr(truths.data() + from, static_cast<int>(sought), truths.size() - from);
    if (found == nullptr) return;
    from = static_cast<size_t>(static_cast<const Truth*>(found) - truths.data());
    visit(static_cast<uint32_t>(from));
  }
}

/// All are equal if each is equal to the next, which memcmp finds out fastest.
bool all_equal(std::span<const Truth> truths, Truth usual) {
  return truths[0] == usual &&
         (truths.size() == 1 || std::memcmp(truths.data(), truths.data() + 1, truths.size() - 1) == 0);
}

/// The first candidate's state is given apart, so that it need not be copied just to be compared.
bool comes_before(const Candidate& a, const Word* state, const Candidate& b) {
  if (a.length() != b.length()) return a.length() < b.length();
  const auto order =
      std::lexicographical_compare_three_way(state, state + b.state.size(), b.state.begin(), b.state.end());
  return std::is_neq(order) ? std::is_lt(order) : std::tie(a.step, a.predicate) < std::tie(b.step, b.predicate);
}

void keep_least(std::optional<std::string>& kept, std::string text) {
  if (!kept || text < *kept) kept = std::move(text);
}

/// Leaves out the instances at either end that have been reached.
Range without_reached(Range instances, const PropertyStatus& status) {
  const auto is_reached = [&](uint32_t instance) { return status.reached[status.representative_of(instance)]; };
  while (!instances.empty() && is_reached(instances.begin)) ++instances.begin;
  while (!instances.empty() && is_reached(instances.end - 1)) --instances.end;
  return instances;
}

/// The rows of `successors` from the first of these steps to the last. No steps means all.
Range rows_of(const std::vector<Range>& steps, const Successors& successors) {
  if (steps.empty()) return {0, successors.count};
  const std::span origins(successors.origins.data(), successors.count);
  const auto first_row_from = [&](uint32_t step) {
    const auto found = std::ranges::lower_bound(origins, StepId{step}, {}, &TransitionSource::step);
    return static_cast<uint32_t>(found - origins.begin());
  };
  return {first_row_from(steps.front().begin), first_row_from(steps.back().end)};
}

}  // namespace

SafetyMonitor::SafetyMonitor(const TransitionSystem& system, std::span<const size_t> properties, bool deadlock,
                             const SearchStatus& known, const std::atomic<bool>& stop)
    : system_(system),
      signature_(system.signature()),
      known_(known),
      stop_(stop),
      deadlock_(deadlock),
      truths_(truths_at_once),
      had_fault_(max_batch) {
  for (const size_t index : properties) {
    const PropertyInfo& property = signature_.properties[index];
    const PredicateId predicate = property.formula.predicate;
    if (property.is_temporal()) {
      // Temporal properties are decided later, but their errors are found here, where the shortest trace is.
      std::set<PredicateId> atoms;
      property.formula.for_each_atom([&](const Formula& atom) { atoms.insert(atom.predicate); });
      for (const StateFairness& rule : signature_.state_fairness) {
        if (rule.condition) atoms.insert(*rule.condition);
      }
      for (const PredicateId atom : atoms) add_obligation({Role::MustNotFail, index, atom});
      continue;
    }
    if (property.heading.kind == PropertyKind::Final) {
      finals_.push_back(predicate);
      add_obligation({Role::MustNotFail, index, predicate});
    } else {
      const bool is_reachable = property.heading.kind == PropertyKind::Reachable;
      add_obligation({is_reachable ? Role::MustBeReached : Role::MustHold, index, predicate});
    }
    for (size_t i = 0; i < property.triggers.size(); ++i) {
      add_obligation({Role::Trigger, index, property.triggers[i].predicate, i});
    }
  }
}

void SafetyMonitor::add_obligation(Obligation obligation) {
  const PredicateInfo& predicate = signature_.predicate(obligation.predicate);
  if (obligation.role == Role::MustNotFail && !predicate.can_fail) return;
  (predicate.scope == Scope::State ? on_states_ : on_steps_).push_back(obligation);
  if (predicate.scope == Scope::StateAction) on_stops_.push_back(obligation);
}

void SafetyMonitor::inspect_states(StateBatch states, int64_t level) {
  std::fill_n(had_fault_.begin(), states.count, 0);
  PredicateBatch cases{.states = states.words, .count = states.count, .stop = &stop_};
  for (Obligation& obligation : on_states_) evaluate(obligation, cases, level);
  if (on_stops_.empty()) return;
  std::vector<TransitionSource> stops(states.count);
  for (uint32_t i = 0; i < states.count; ++i) stops[i] = {i, no_step};
  cases.origins = stops.data();
  for (Obligation& obligation : on_stops_) evaluate(obligation, cases, level);
}

void SafetyMonitor::inspect_steps(StateBatch states, const Successors& successors, int64_t level) {
  for (const TransitionSource& fault : successors.faults) {
    had_fault_[fault.source] = 1;
    note_fault(states.words + (fault.source * signature_.words()), fault.step, level);
  }
  if (level == before_starts) return;
  for (Obligation& obligation : on_steps_) {
    const Range rows = rows_of(signature_.properties[obligation.property].steps, successors);
    if (rows.empty()) continue;
    evaluate(obligation,
             {states.words, rows.size(), &successors.origins[rows.begin], successors.state(rows.begin),
              successors.result(rows.begin), &stop_},
             level);
  }
}

void SafetyMonitor::inspect_for_deadlock(StateBatch states, const Successors& successors, int64_t level) {
  if (!deadlock_ || known_.deadlock || std::memchr(successors.moved.data(), 0, states.count) == nullptr) return;
  std::array<bool, max_batch> stuck;
  for (uint32_t i = 0; i < states.count; ++i) stuck[i] = successors.moved[i] == 0 && had_fault_[i] == 0;
  for (const PredicateId is_final : finals_) {
    system_.test(is_final, {0, 1}, {.states = states.words, .count = states.count, .stop = &stop_}, truths_.data());
    for (uint32_t i = 0; i < states.count; ++i) stuck[i] &= truths_[i] == Truth::False;
  }
  for (uint32_t i = 0; i < states.count; ++i) {
    if (stuck[i]) offer({Target::Kind::Deadlock}, states.words + (i * signature_.words()), {.level = level});
  }
}

/// A property that is decided may still be an error further on.
bool SafetyMonitor::seeks_errors(const Obligation& obligation) const {
  return signature_.predicate(obligation.predicate).can_fail && !known_.properties[obligation.property].failed;
}

bool SafetyMonitor::is_settled(const Obligation& obligation) const {
  const PropertyStatus& status = known_.properties[obligation.property];
  if (obligation.role != Role::Trigger) return status.violated && !seeks_errors(obligation);
  return obligation.was_noted || status.triggered[obligation.trigger] || status.violated;
}

void SafetyMonitor::evaluate(Obligation& obligation, const PredicateBatch& cases, int64_t level) {
  if (level > 0 && signature_.properties[obligation.property].heading.kind == PropertyKind::Initially) return;
  const uint32_t instances = signature_.predicate(obligation.predicate).instances;
  const uint32_t at_once = instances == 1 ? 1 : truths_at_once / cases.count;
  for (uint32_t first = 0; first < instances && !is_settled(obligation); first += at_once) {
    Range wanted{first, std::min(instances, first + at_once)};
    if (obligation.role == Role::MustBeReached && !seeks_errors(obligation)) {
      wanted = without_reached(wanted, known_.properties[obligation.property]);
      if (wanted.empty()) continue;
    }
    system_.test(obligation.predicate, wanted, cases, truths_.data());
    if (stop_.load(std::memory_order_relaxed)) return;
    const Truth usual = obligation.role == Role::MustHold ? Truth::True : Truth::False;
    if (!all_equal({truths_.data(), size_t{cases.count} * wanted.size()}, usual))
      judge(obligation, cases, wanted, level);
  }
}

void SafetyMonitor::judge(Obligation& obligation, const PredicateBatch& cases, Range instances, int64_t level) {
  const PropertyStatus& status = known_.properties[obligation.property];
  const std::span<const Truth> truths(truths_.data(), size_t{cases.count} * instances.size());
  const auto note_if_any = [&](Truth truth) {
    if (obligation.was_noted || std::ranges::find(truths, truth) == truths.end()) return;
    obligation.was_noted = true;
    noted_.push_back(obligation);
  };
  const auto offer_each = [&](std::span<const Truth> some, Truth truth, const Target& target) {
    for_each_equal(some, truth, [&](uint32_t position) {
      const uint32_t row = position % cases.count;
      const TransitionSource origin = cases.origins != nullptr ? cases.origins[row] : TransitionSource{row, no_step};
      offer(target, cases.states + (origin.source * signature_.words()),
            {level, {}, origin.step, obligation.predicate, obligation.property, truth});
    });
  };

  if (obligation.role == Role::Trigger) {
    note_if_any(Truth::True);
    return;
  }
  if (obligation.role == Role::MustHold && !status.violated) {
    offer_each(truths, Truth::False, {Target::Kind::Violation, obligation.property});
  }
  for (uint32_t i = 0; obligation.role == Role::MustBeReached && i < instances.size(); ++i) {
    const uint32_t representative = status.representative_of(instances.begin + i);
    if (status.reached[representative]) continue;
    offer_each(truths.subspan(size_t{i} * cases.count, cases.count), Truth::True,
               {Target::Kind::Witness, obligation.property, representative});
  }
  if (!seeks_errors(obligation)) return;
  note_if_any(Truth::Error);
  if (!known_.error) offer_each(truths, Truth::Error, {Target::Kind::Error});
}

void SafetyMonitor::note_fault(const Word* state, StepId step, int64_t level) {
  failed_step_ = true;
  const Candidate candidate{.level = level, .step = step};
  // Finding out why a step failed runs it again, slowly, so that is done only where the answer matters.
  if (known_.error || stop_ || !is_least({Target::Kind::Error}, state, candidate)) return;
  Fault fault = system_.step_fault(state, step);
  if (fault.is_cut) {
    keep_least(bound_, std::move(fault.message));
  } else {
    offer({Target::Kind::Error}, state, candidate);
  }
}

bool SafetyMonitor::is_least(const Target& target, const Word* state, const Candidate& candidate) const {
  const auto kept = candidates_.find(target);
  return kept == candidates_.end() || comes_before(candidate, state, kept->second);
}

void SafetyMonitor::offer(const Target& target, const Word* state, Candidate candidate) {
  if (!is_least(target, state, candidate)) return;
  candidate.state.assign(state, state + signature_.words());
  candidates_.insert_or_assign(target, std::move(candidate));
}

void SafetyMonitor::merge_into(SearchStatus& status, std::map<Target, Candidate>& candidates) {
  status.failed_step |= failed_step_;
  if (bound_) status.note_bound(*bound_);
  bound_.reset();
  for (const Obligation& obligation : noted_) {
    PropertyStatus& property = status.properties[obligation.property];
    if (obligation.role == Role::Trigger) {
      property.triggered[obligation.trigger] = true;
    } else {
      property.failed = true;
    }
  }
  noted_.clear();
  if (candidates_.empty()) return;
  for (auto& [target, candidate] : std::exchange(candidates_, {}))
    merge_candidate(target, std::move(candidate), status, candidates);
}

void SearchStatus::note_bound(std::string message) { keep_least(bound, std::move(message)); }

void merge_candidate(const Target& target, Candidate candidate, SearchStatus& status,
                     std::map<Target, Candidate>& candidates) {
  const auto kept = candidates.find(target);
  if (kept == candidates.end() || comes_before(candidate, candidate.state.data(), kept->second)) {
    candidates.insert_or_assign(target, std::move(candidate));
  }
  switch (target.kind) {
    case Target::Kind::Error: status.error = true; break;
    case Target::Kind::Deadlock: status.deadlock = true; break;
    case Target::Kind::Violation: status.properties[target.property].violated = true; break;
    case Target::Kind::Witness: status.properties[target.property].reached[target.instance] = true; break;
  }
}

}  // namespace vervet
