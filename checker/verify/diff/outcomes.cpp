#include "verify/diff/outcomes.hpp"

#include <algorithm>

#include "system/shown_trace.hpp"

namespace vervet {

OutcomeMatcher::OutcomeMatcher(const TransitionSystem& old_system, const TransitionSystem& new_system,
                               const Alignment& alignment, const StepMapping& mapping, const std::atomic<bool>* stop)
    : old_(old_system),
      new_(new_system),
      alignment_(alignment),
      mapping_(mapping),
      actions_(alignment.action_pairs[mapping.comparing.by_outcome.value_or(0)]),
      old_found_(old_system.signature(), 64),
      new_found_(new_system.signature(), 64) {
  old_found_.stop = new_found_.stop = stop;
}

std::vector<OutcomeMatcher::Match> OutcomeMatcher::match(const Word* old_state, const Word* new_state, Range steps) {
  const bool of_old = is_of_old();
  const uint32_t first = number_of(of_old ? mapping_.in_old(steps.begin) : mapping_.in_new(steps.begin));
  const Range own_steps = of_old ? actions_.old_steps : actions_.new_steps;
  const Range other_steps = of_old ? actions_.new_steps : actions_.old_steps;
  std::vector<Match> matches;
  for (StepOutcome& own : outcomes(of_old, of_old ? old_state : new_state, {first, first + steps.size()})) {
    if (matches.empty()) partners_ = outcomes(!of_old, of_old ? new_state : old_state, other_steps);
    Match& found = matches.emplace_back(Match{std::move(own)});
    // Where most of the code is the same, the step in the same position is the one that is meant.
    const StepId namesake{number_of(found.own.step) - own_steps.begin + other_steps.begin};
    for (const StepOutcome& other : partners_) {
      if (other.arguments != found.own.arguments) continue;
      const bool agrees = of_old ? agree(found.own, other) : agree(other, found.own);
      found.is_guess |= agrees && found.agrees && other.state != found.partner->state;
      const bool is_better = agrees == found.agrees ? other.step == namesake : agrees;
      if (found.partner != nullptr && !is_better) continue;
      found.partner = &other;
      found.agrees = agrees;
    }
  }
  return matches;
}

std::vector<StepOutcome> OutcomeMatcher::outcomes(bool in_old, const Word* state, Range steps) {
  using enum StepOutcome::Kind;
  const TransitionSystem& system = in_old ? old_ : new_;
  Successors& found = in_old ? old_found_ : new_found_;
  std::vector<StepOutcome> all;
  const auto add = [&](StepOutcome::Kind kind, StepId step) -> StepOutcome& {
    const NamedValues arguments = show_step(system, state, step).arguments;
    std::string text;
    for (size_t i = 0; i < arguments.size(); ++i)
      text += canonical_text(arguments[in_old ? actions_.old_positions[i] : i].second) + '\n';
    return all.emplace_back(StepOutcome{kind, step, std::move(text)});
  };
  // This runs inside `expand`, which must not throw when it is told to stop.
  while (!steps.empty() && (found.stop == nullptr || !*found.stop)) {
    system.expand({state, 1}, steps, found);
    for (uint32_t i = 0; i < found.count; ++i) {
      StepOutcome& taken = add(Taken, found.origins[i].step);
      taken.state.assign(found.state(i), found.state(i + 1));
      taken.result.assign(found.result(i), found.result(i + 1));
    }
    for (const TransitionSource fault : found.faults) add(Failed, fault.step);
    for (const vervet::Cut& cut : found.cuts) add(StepOutcome::Kind::Cut, cut.origin.step).assumption = cut.assumption;
  }
  return all;
}

bool OutcomeMatcher::agree(const StepOutcome& in_old, const StepOutcome& in_new) const {
  if (in_old.kind != in_new.kind || in_old.kind != StepOutcome::Kind::Taken) return in_old.kind == in_new.kind;
  return alignment_.steps_agree(mapping_.comparing, in_old.state, in_old.result.data(), in_new.state.data(),
                                in_new.result.data()) &&
         alignment_.functions_agree(in_old.state.data(), in_new.state.data(), old_found_.stop);
}

}  // namespace vervet
