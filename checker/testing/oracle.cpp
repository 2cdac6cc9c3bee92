#include "testing/oracle.hpp"

#include <algorithm>
#include <memory>

#include "system/expansion.hpp"

namespace vervet::testing {
namespace {

constexpr size_t deepest_undo = 4096;
constexpr uint32_t steps_at_once = 64;

}  // namespace

bool has_observed(const ActionInfo& action) { return std::ranges::any_of(action.parameters, &Parameter::observed); }

uint32_t count_choices(const ActionInfo& action) {
  uint32_t choices = 1;
  for (const Parameter& parameter : action.parameters) choices *= parameter.observed ? parameter.size : 1;
  return choices;
}

StepId with_choice(const ModelSignature& signature, StepId step, uint32_t choice) {
  const ActionInfo& action = signature.action_of(step);
  std::vector<uint32_t> ranks = argument_ranks(action, step);
  for (size_t i = ranks.size(); i-- > 0;) {
    if (!action.parameters[i].observed) continue;
    ranks[i] = choice % action.parameters[i].size;
    choice /= action.parameters[i].size;
  }
  return step_with(action, ranks);
}

Range outcomes_of(const ModelSignature& signature, StepId step) {
  const ActionInfo& action = signature.action_of(step);
  const uint32_t first = number_of(step) - ((number_of(step) - action.steps.begin) % action.outcomes);
  return {first, first + action.outcomes};
}

std::vector<StepId> steps_like(const TransitionSystem& system, const Word* state, StepId step,
                               const std::function<bool(size_t)>& may_differ,
                               const std::function<bool(size_t, const Value&)>& accepts) {
  const ActionInfo& action = system.signature().action_of(step);
  const auto suits = [&](StepId candidate) {
    const std::optional<std::vector<Value>> members = system.members(state, candidate);
    for (size_t i = 0, slot = 0; members && i < action.parameters.size(); ++i) {
      if (action.parameters[i].is_slot && !accepts(i, (*members)[slot++])) return false;
    }
    return members.has_value();
  };
  std::vector<uint32_t> ranks = argument_ranks(action, step);
  std::vector<size_t> free;
  uint32_t lists = 1;
  for (size_t i = ranks.size(); i-- > 0;) {
    if (!may_differ(i)) continue;
    free.push_back(i);
    lists *= action.parameters[i].size;
  }
  std::vector<StepId> steps;
  for (uint32_t list = 0; list < lists; ++list) {
    uint32_t rest = list;
    for (const size_t i : free) {
      ranks[i] = rest % action.parameters[i].size;
      rest /= action.parameters[i].size;
    }
    if (!action.has_slots() || suits(step_with(action, ranks))) steps.push_back(step_with(action, ranks));
  }
  return steps;
}

Oracle::Oracle(const TransitionSystem& system, const std::atomic<bool>* stop)
    : system_(system),
      signature_(system.signature()),
      any_choices_(std::ranges::any_of(
          signature_.actions, [](const ActionInfo& action) { return has_observed(action) || action.outcomes > 1; })),
      any_slots_(std::ranges::any_of(signature_.actions, &ActionInfo::has_slots)),
      blank_(signature_.words()),
      state_(blank_),
      next_(signature_, steps_at_once) {
  next_.stop = stop;
}

Outcome Oracle::apply(Request request) {
  changed_ = false;
  if (request.kind == Request::Kind::Undo) return restore(earlier_, later_);
  if (request.kind == Request::Kind::Redo) return restore(later_, earlier_);
  if (request.kind != Request::Kind::Step) forget_history();
  if (!request.has_step()) return Outcome::Taken;
  // Programs differ on whether a step that changes nothing keeps the way forward, so no redo follows any step.
  if (!later_.empty()) later_.clear();
  const Outcome outcome = probe(request.step);
  if (outcome != Outcome::Taken) return outcome;
  changed_ = !std::equal(state_.begin(), state_.end(), next_.state(0));
  if (changed_ && keeps_history_ && request.kind == Request::Kind::Step) {
    if (earlier_.size() == deepest_undo * state_.size())
      earlier_.erase(earlier_.begin(), earlier_.begin() + std::ssize(state_));
    earlier_.insert(earlier_.end(), state_.begin(), state_.end());
  }
  std::copy_n(next_.state(0), state_.size(), state_.begin());
  return outcome;
}

std::optional<StepId> Oracle::enabled_like(StepId step) {
  if (probe(step) == Outcome::Taken) return step;
  if (!leaves_a_choice(step)) return std::nullopt;
  const uint32_t choices = count_choices(signature_.action_of(step));
  for (uint32_t choice = 0; choice < choices; ++choice) {
    throw_if_set(next_.stop);
    if (const auto other = first_outcome(with_choice(signature_, step, choice), Outcome::Taken)) return other;
  }
  return std::nullopt;
}

std::optional<StepId> Oracle::first_outcome(StepId step, Outcome sought) {
  const auto lacks_it = [&] { return sought == Outcome::Cut ? next_.cuts.empty() : next_.count == 0; };
  if (expand_all(system_, {source_of(step), 1}, outcomes_of(signature_, step), next_, lacks_it)) return std::nullopt;
  return sought == Outcome::Cut ? next_.cuts[0].origin.step : next_.origins[0].step;
}

bool Oracle::must_not_send(StepId step) {
  if (!names_members(step)) return true;
  const bool cannot_be_refused = step == signature_.elapse() || signature_.action_of(step).traits.is_spontaneous;
  if (cannot_be_refused && probe(step) == Outcome::Disabled) return true;
  if (signature_.assumptions.empty() || enabled_like(step)) return false;
  const uint32_t choices = count_choices(signature_.action_of(step));
  for (uint32_t choice = 0; choice < choices; ++choice) {
    if (first_outcome(with_choice(signature_, step, choice), Outcome::Cut)) return true;
  }
  return false;
}

void Oracle::list_enabled(Range steps, std::vector<StepId>& enabled) {
  expand_all(system_, {source_of(StepId{steps.begin}), 1}, steps, next_, [&] {
    for (uint32_t i = 0; i < next_.count; ++i) enabled.push_back(next_.origins[i].step);
    for (const TransitionSource fault : next_.faults)
      enabled.insert(std::ranges::upper_bound(enabled, fault.step), fault.step);
    return true;
  });
}

std::optional<StepId> Oracle::first_start() {
  for (Range starts = signature_.starts; !starts.empty();) {
    const std::optional<StepId> start = first_enabled(system_, blank_.data(), starts, next_);
    if (!start || probe(*start) != Outcome::Cut) return start;
    starts.begin = number_of(*start) + 1;
  }
  return std::nullopt;
}

void Oracle::forget_history() {
  earlier_.clear();
  later_.clear();
}

Outcome Oracle::probe(StepId step) {
  Range one = range_of_one(step);
  // A short result leaves the other words alone, and equal results must have equal words.
  std::fill_n(next_.results.begin(), next_.result_words, 0);
  system_.expand({source_of(step), 1}, one, next_);
  if (next_.count == 1) return Outcome::Taken;
  if (next_.faults.empty()) return next_.cuts.empty() ? Outcome::Disabled : Outcome::Cut;
  throw_if_set(next_.stop);
  return Outcome::Fault;
}

Outcome Oracle::restore(std::deque<Word>& from, std::deque<Word>& to) {
  if (from.empty()) return Outcome::Disabled;
  to.insert(to.end(), state_.begin(), state_.end());
  std::copy(from.end() - std::ssize(state_), from.end(), state_.begin());
  from.resize(from.size() - state_.size());
  changed_ = true;
  return Outcome::Taken;
}

ShownTrace show_run(const System& system, const Requests& run) {
  // The model takes the run again as its steps are asked for, so a long one needs no room for its states.
  struct Cursor {
    Oracle model;
    size_t played = 0;
    Outcome outcome = Outcome::Taken;
    std::vector<Word> before;
  };
  const auto step_at = [&system, run, cursor = std::make_shared<Cursor>(Cursor{Oracle(system)})](size_t position) {
    if (position + 1 < cursor->played) cursor->played = 0;
    while (cursor->played <= position) {
      cursor->before.assign(cursor->model.state().begin(), cursor->model.state().end());
      cursor->outcome = cursor->model.apply(run[cursor->played++]);
    }
    const Request request = run[position];
    ShownStep shown;
    if (request.has_step()) {
      shown = show_step(system, cursor->before.data(), request.step);
      shown.refused = cursor->outcome != Outcome::Taken;
      if (!shown.refused) shown.choices = system.choices(cursor->before.data(), request.step);
      if (!shown.refused && system.signature().action_of(request.step).has_result)
        shown.result = system.show_result(request.step, cursor->model.result());
    }
    if (position > 0 && request.kind != Request::Kind::Step) shown.op = to_string(request.kind);
    shown.state = system.show_state(cursor->model.state().data());
    return shown;
  };
  return {run.size() - 1, step_at};
}

}  // namespace vervet::testing
