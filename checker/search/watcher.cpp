#include "search/watcher.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <utility>

namespace vervet {
namespace {

using Scope = PredicateInfo::Scope;

constexpr uint32_t truths_at_once = 16384;

template <class Visit>
void for_each_equal(std::span<const Truth> truths, Truth sought, const Visit& visit) {
  for (size_t from = 0; from < truths.size();) {
    const void* found = std::memchr(truths.data() + from, static_cast<int>(sought), truths.size() - from);
    if (found == nullptr) return;
    from = static_cast<size_t>(static_cast<const Truth*>(found) - truths.data());
    if (!visit(static_cast<uint32_t>(from++))) return;
  }
}

bool all_equal(std::span<const Truth> truths, Truth usual) {
  return truths[0] == usual &&
         (truths.size() == 1 || std::memcmp(truths.data(), truths.data() + 1, truths.size() - 1) == 0);
}

/// The first sighting's state is given apart, so that it need not be copied to be compared.
std::strong_ordering compare(const Sighting& a, const Word* state, const Sighting& b) {
  if (a.length() != b.length()) return a.length() <=> b.length();
  const auto order =
      std::lexicographical_compare_three_way(state, state + b.state.size(), b.state.begin(), b.state.end());
  return std::is_neq(order) ? order : std::tie(a.step, a.predicate) <=> std::tie(b.step, b.predicate);
}

void keep_least(std::optional<std::string>& kept, std::string text) {
  if (!kept || text < *kept) kept = std::move(text);
}

}  // namespace

bool Sighting::operator<(const Sighting& other) const { return std::is_lt(compare(*this, state.data(), other)); }

Watcher::Watcher(const TransitionSystem& system, std::span<const size_t> properties, bool deadlock, const Facts& known,
                 const std::atomic<bool>& stop)
    : system_(system),
      signature_(system.signature()),
      known_(known),
      stop_(stop),
      deadlock_(deadlock),
      truths_(truths_at_once) {
  for (const size_t index : properties) {
    const PropertyInfo& property = signature_.properties[index];
    if (property.is_temporal()) {
      // Temporal properties are decided later, but their errors are found here, where the shortest trace is.
      std::set<PredicateId> atoms;
      property.formula.for_each_atom([&](const Formula& atom) { atoms.insert(atom.predicate); });
      for (const PredicateId atom : atoms) add_watch(Role::MustNotFail, index, atom);
      continue;
    }
    const PropertyKind kind = property.heading.kind;
    if (kind == PropertyKind::Final) finals_.push_back(property.formula.predicate);
    add_watch(kind == PropertyKind::Final       ? Role::MustNotFail
              : kind == PropertyKind::Reachable ? Role::MustBeReached
                                                : Role::MustHold,
              index, property.formula.predicate);
    for (size_t i = 0; i < property.triggers.size(); ++i)
      add_watch(Role::Trigger, index, property.triggers[i].predicate, i);
  }
}

void Watcher::add_watch(Role role, size_t property, PredicateId predicate, size_t trigger) {
  const PredicateInfo& signature = signature_.predicate(predicate);
  if (role == Role::MustNotFail && !signature.can_fail) return;
  (signature.scope == Scope::State ? on_states_ : on_steps_).push_back({role, property, predicate, trigger});
  if (signature.scope == Scope::StateAction) on_stops_.push_back({role, property, predicate});
}

void Watcher::inspect_states(StateBatch states, int64_t level) {
  for (Watch& watch : on_states_)
    evaluate(watch, {.states = states.words, .count = states.count, .stop = &stop_}, level);
  if (on_stops_.empty()) return;
  std::vector<TransitionSource> stops;
  for (uint32_t i = 0; i < states.count; ++i) stops.push_back({i, no_step});
  for (Watch& watch : on_stops_)
    evaluate(watch, {.states = states.words, .count = states.count, .origins = stops.data(), .stop = &stop_}, level);
}

void Watcher::inspect_steps(StateBatch states, const Successors& successors, int64_t level) {
  for (const TransitionSource& fault : successors.faults)
    note_fault(states.words + (fault.source * signature_.words()), fault.step, level);
  if (level < 0) return;
  const std::span origins(successors.origins.data(), successors.count);
  const auto first_at = [&](uint32_t step) {
    return static_cast<uint32_t>(std::ranges::lower_bound(origins, StepId{step}, {}, &TransitionSource::step) -
                                 origins.begin());
  };
  for (Watch& watch : on_steps_) {
    const std::vector<Range>& steps = signature_.properties[watch.property].steps;
    const Range rows =
        steps.empty() ? Range{0, successors.count} : Range{first_at(steps.front().begin), first_at(steps.back().end)};
    if (rows.empty()) continue;
    evaluate(watch,
             {states.words, rows.size(), &origins[rows.begin], successors.state(rows.begin),
              successors.result(rows.begin), &stop_},
             level);
  }
}

void Watcher::inspect_ends(StateBatch states, const uint8_t* moved, const uint8_t* had_fault, int64_t level) {
  if (!deadlock_ || known_.deadlock || std::memchr(moved, 0, states.count) == nullptr) return;
  std::array<bool, max_batch> stuck;
  for (uint32_t i = 0; i < states.count; ++i) stuck[i] = moved[i] == 0 && had_fault[i] == 0;
  for (const PredicateId is_final : finals_) {
    system_.test(is_final, {0, 1}, {.states = states.words, .count = states.count, .stop = &stop_}, truths_.data());
    for (uint32_t i = 0; i < states.count; ++i) stuck[i] &= truths_[i] == Truth::False;
  }
  for (uint32_t i = 0; i < states.count; ++i) {
    if (stuck[i]) sight({Goal::Kind::Deadlock}, states.words + (i * signature_.words()), {.level = level});
  }
}

void Watcher::evaluate(Watch& watch, const PredicateBatch& cases, int64_t level) {
  if (level > 0 && signature_.properties[watch.property].heading.kind == PropertyKind::Initially) return;
  const PredicateInfo& predicate = signature_.predicate(watch.predicate);
  const PropertyFacts& facts = known_.properties[watch.property];
  // A property that is decided may still be an error further on.
  const bool seeks_errors = predicate.can_fail && !facts.failed;
  const auto is_open = [&](uint32_t instance) { return !facts.reached[facts.leader_of(instance)]; };
  const uint32_t at_once = predicate.instances == 1 ? 1 : truths_at_once / cases.count;
  for (Range instances; instances.end < predicate.instances;) {
    if (watch.role == Role::Trigger ? watch.satisfied || facts.triggered[watch.trigger] || facts.violated
                                    : facts.violated && !seeks_errors)
      return;
    instances = {instances.end, std::min(predicate.instances, instances.end + at_once)};
    Range wanted = instances;
    if (watch.role == Role::MustBeReached && !seeks_errors) {
      while (!wanted.empty() && !is_open(wanted.begin)) ++wanted.begin;
      while (!wanted.empty() && !is_open(wanted.end - 1)) --wanted.end;
      if (wanted.empty()) continue;
    }
    system_.test(watch.predicate, wanted, cases, truths_.data());
    if (stop_.load(std::memory_order_relaxed)) return;
    // Most often there is nothing to see.
    const Truth usual = watch.role == Role::MustHold ? Truth::True : Truth::False;
    if (!all_equal(std::span(truths_).first(size_t{cases.count} * wanted.size()), usual))
      judge(watch, cases, wanted, level);
  }
}

void Watcher::judge(Watch& watch, const PredicateBatch& cases, Range instances, int64_t level) {
  const PropertyFacts& facts = known_.properties[watch.property];
  const std::span truths(truths_.data(), size_t{cases.count} * instances.size());
  const auto sight_case = [&](const Goal& goal, uint32_t position) {
    const TransitionSource origin = cases.origins != nullptr ? cases.origins[position % cases.count]
                                                             : TransitionSource{position % cases.count, no_step};
    sight(goal, cases.states + (origin.source * signature_.words()),
          {level, {}, origin.step, watch.predicate, watch.property, truths[position]});
    return true;
  };
  if (watch.role == Role::Trigger) {
    watch.satisfied = std::ranges::find(truths, Truth::True) != truths.end();
    if (watch.satisfied) triggered_.push_back(&watch);
    return;
  }
  if (watch.role == Role::MustHold && !facts.violated) {
    for_each_equal(truths, Truth::False,
                   [&](uint32_t position) { return sight_case({Goal::Kind::Violation, watch.property}, position); });
  }
  for (uint32_t i = 0; watch.role == Role::MustBeReached && i < instances.size(); ++i) {
    const uint32_t leader = facts.leader_of(instances.begin + i);
    if (facts.reached[leader]) continue;
    for_each_equal(truths.subspan(size_t{i} * cases.count, cases.count), Truth::True, [&](uint32_t position) {
      return sight_case({Goal::Kind::Witness, watch.property, leader}, position);
    });
  }
  if (facts.failed || !signature_.predicate(watch.predicate).can_fail) return;
  for_each_equal(truths, Truth::Error, [&](uint32_t position) {
    if (!std::exchange(watch.satisfied, true)) failed_.push_back(watch.property);
    return !known_.error && sight_case({Goal::Kind::Error}, position);
  });
}

void Watcher::note_fault(const Word* state, StepId step, int64_t level) {
  failed_step_ = true;
  const Sighting sighting{.level = level, .step = step};
  if (known_.error || !is_least({Goal::Kind::Error}, state, sighting)) return;
  Fault fault = system_.step_fault(state, step);
  fault.at_bound ? keep_least(bound_, std::move(fault.message)) : sight({Goal::Kind::Error}, state, sighting);
}

bool Watcher::is_least(const Goal& goal, const Word* state, const Sighting& sighting) const {
  const auto kept = sightings_.find(goal);
  return kept == sightings_.end() || std::is_lt(compare(sighting, state, kept->second));
}

void Watcher::sight(const Goal& goal, const Word* state, Sighting sighting) {
  if (!is_least(goal, state, sighting)) return;
  sighting.state.assign(state, state + signature_.words());
  sightings_.insert_or_assign(goal, std::move(sighting));
}

void Watcher::hand_over(Facts& facts, std::map<Goal, Sighting>& sightings) {
  facts.failed_step |= failed_step_;
  if (bound_) keep_least(facts.bound, *std::exchange(bound_, std::nullopt));
  for (const Watch* watch : triggered_) facts.properties[watch->property].triggered[watch->trigger] = true;
  for (const size_t property : failed_) facts.properties[property].failed = true;
  triggered_.clear();
  failed_.clear();
  if (sightings_.empty()) return;
  for (auto& [goal, sighting] : std::exchange(sightings_, {})) {
    const auto [kept, is_first] = sightings.try_emplace(goal, sighting);
    if (!is_first && sighting < kept->second) kept->second = std::move(sighting);
    switch (goal.kind) {
      case Goal::Kind::Error: facts.error = true; break;
      case Goal::Kind::Deadlock: facts.deadlock = true; break;
      case Goal::Kind::Violation: facts.properties[goal.property].violated = true; break;
      case Goal::Kind::Witness: facts.properties[goal.property].reached[goal.instance] = true;
    }
  }
}

}  // namespace vervet
