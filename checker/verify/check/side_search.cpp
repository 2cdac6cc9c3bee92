#include "verify/check/side_search.hpp"

#include <algorithm>

#include "verify/check/selection.hpp"

namespace vervet {

SideSearch::SideSearch(const TransitionSystem& system, const Presenter* presenter, const CheckOptions& options,
                       OnViolation on_violation, Budget& budget)
    : system_(system),
      signature_(system.signature()),
      presenter_(presenter),
      options_(options),
      on_violation_(std::move(on_violation)),
      budget_(budget),
      properties_(properties_to_monitor(signature_, options)),
      random_(system, presenter,
              {.runs = {.properties = properties_,
                        .deadlock = checks_deadlock(signature_, options),
                        .fail_fast = options.fail_fast},
               .is_beside_search = true,
               .how_to_allow_an_end = options.how_to_allow_an_end,
               .is_decided = [this](const PropertyHeading& heading) { return is_decided(heading); },
               .on_verdict = [this](const PropertyHeading& heading,
                                    Verdict verdict) { return add(heading, std::move(verdict)); }},
              budget) {}

std::optional<std::string> SideSearch::after_round(uint64_t states_expanded, const SearchStatus& status,
                                                   ThreadPool& pool) {
  if (states_expanded <= most_states_of_small_model) return std::nullopt;
  status_ = &status;
  if (states_expanded >= next_look_at_ && !reason_to_end()) {
    next_look_at_ = 8 * states_expanded;
    look_at_first_states(states_expanded / 8);
  }
  // The runs come in few and large portions, so that all the threads have some.
  if (states_expanded >= next_runs_at_ && !reason_to_end()) {
    next_runs_at_ = states_expanded + (states_expanded / 4);
    // If the runs lack memory, the search goes on without them, and meets its own limits.
    budget_.attempt([&] { random_.run_until(steps_allowed(states_expanded), pool); });
  }
  return reason_to_end();
}

/// Runs find most of what they will find early, so their share falls.
uint64_t SideSearch::steps_allowed(uint64_t states_expanded) const {
  constexpr uint64_t early_states = 8'000'000;
  const uint64_t early = std::min(states_expanded, early_states);
  return (early + ((states_expanded - early) / 4)) / (options_.fail_fast ? 4 : 20);
}

/// It pays only where a violation can end the search.
void SideSearch::look_at_first_states(uint64_t states) {
  std::vector<size_t> temporal;
  for (const size_t index : properties_) {
    const PropertyInfo& property = signature_.properties[index];
    if (property.is_temporal() && !is_decided(property.heading)) temporal.push_back(index);
  }
  if (temporal.empty() || (!options_.fail_fast && options_.only.empty())) return;
  Budget own({.max_states = states, .max_memory = budget_.memory().left(), .interrupt = &budget_.stop_flag()});
  own.attempt([&] {
    const Exploration first = explore(system_, {.keep_graph = true}, own);
    for (auto& [index, violated] : refute_on_part(system_, presenter_, first, temporal, own))
      add(signature_.properties[index].heading, std::move(violated));
  });
}

/// Returns whether the search can end.
bool SideSearch::add(const PropertyHeading& heading, Verdict verdict) {
  refuted_.push_back(&heading);
  has_failed_ |= heading.expected != Result::Violated && heading.refinement_part != RefinementPart::Bound;
  std::get<Violated>(verdict).notes.emplace_back(
      "this run was found ahead of the search, so there may be a shorter one; --reduction off finds the shortest");
  on_violation_(heading, std::move(verdict));
  return reason_to_end().has_value();
}

bool SideSearch::is_decided(const PropertyHeading& heading) const {
  if (std::ranges::count(refuted_, &heading) > 0) return true;
  if (&heading == &signature_.errors) return status_->error;
  if (&heading == &signature_.deadlock) return status_->deadlock;
  const auto index = std::ranges::find_if(
      properties_, [&](size_t other) { return &signature_.properties[other].heading == &heading; });
  const PropertyStatus& status = status_->properties[*index];
  if (heading.kind != PropertyKind::Reachable) return status.violated;
  return std::ranges::count(status.reached, false) + std::ranges::count(status.triggered, false) == 0;
}

std::optional<std::string> SideSearch::reason_to_end() const {
  if (options_.fail_fast && has_failed_) return "the search stopped at the first violation";
  if (options_.only.empty()) return std::nullopt;
  for (const PropertyHeading* heading : {&signature_.errors, &signature_.deadlock}) {
    if (is_selected(heading->name, options_) && !is_decided(*heading)) return std::nullopt;
  }
  for (const size_t index : properties_) {
    const PropertyHeading& heading = signature_.properties[index].heading;
    if (heading.kind != PropertyKind::Final && !is_decided(heading)) return std::nullopt;
  }
  return "every property that was asked for is decided; errors were reported only as they were met, and unused actions "
         "were not looked for";
}

}  // namespace vervet
