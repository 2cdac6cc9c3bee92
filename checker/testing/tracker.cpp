#include "testing/tracker.hpp"

#include <algorithm>

#include "support/budget.hpp"

namespace vervet::testing {
namespace {

constexpr size_t deepest_undo = 4096;
constexpr uint32_t steps_at_once = 64;

}  // namespace

bool has_observed(const ActionInfo& action) { return std::ranges::any_of(action.parameters, &Parameter::observed); }

StepId request_of(const ModelSignature& signature, StepId step) {
  const ActionInfo& action = signature.action_of(step);
  uint32_t list = number_of(step) - action.steps.begin;
  uint32_t request = number_of(step);
  uint32_t weight = 1;
  for (size_t i = action.parameters.size(); i-- > 0;) {
    const Parameter& parameter = action.parameters[i];
    if (parameter.observed) request -= list % parameter.size * weight;
    list /= parameter.size;
    weight *= parameter.size;
  }
  return StepId{request};
}

Tracker::Tracker(const System& system, const std::atomic<bool>* stop)
    : system_(system),
      signature_(system.signature()),
      any_observed_(std::ranges::any_of(signature_.actions, has_observed)),
      blank_(signature_.words()),
      state_(blank_),
      next_(signature_, steps_at_once) {
  next_.stop = stop;
}

Outcome Tracker::apply(Request request) {
  changed_ = false;
  if (request.kind == Request::Kind::Undo) return travel(earlier_, later_);
  if (request.kind == Request::Kind::Redo) return travel(later_, earlier_);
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

std::optional<StepId> Tracker::enabled_like(StepId step) {
  if (probe(step) == Outcome::Taken) return step;
  if (!is_observed(step)) return std::nullopt;
  const ActionInfo& action = signature_.action_of(step);
  uint32_t choices = 1;
  for (const Parameter& parameter : action.parameters) choices *= parameter.observed ? parameter.size : 1;
  const uint32_t request = number_of(request_of(signature_, step));
  for (uint32_t choice = 0; choice < choices; ++choice) {
    uint32_t other = request;
    uint32_t weight = 1;
    for (size_t i = action.parameters.size(), rest = choice; i-- > 0; weight *= action.parameters[i].size) {
      if (!action.parameters[i].observed) continue;
      other += static_cast<uint32_t>(rest % action.parameters[i].size) * weight;
      rest /= action.parameters[i].size;
    }
    if (probe(StepId{other}) == Outcome::Taken) return StepId{other};
  }
  return std::nullopt;
}

void Tracker::list_enabled(Range steps, std::vector<StepId>& enabled) {
  const Word* source = source_of(StepId{steps.begin});
  while (!steps.empty()) {
    system_.expand({source, 1}, steps, next_);
    for (uint32_t i = 0; i < next_.count; ++i) enabled.push_back(next_.origins[i].step);
    for (const TransitionSource fault : next_.faults)
      enabled.insert(std::ranges::upper_bound(enabled, fault.step), fault.step);
  }
}

void Tracker::forget_history() {
  earlier_.clear();
  later_.clear();
}

Outcome Tracker::probe(StepId step) {
  Range one{number_of(step), number_of(step) + 1};
  system_.expand({source_of(step), 1}, one, next_);
  if (next_.count == 1) return Outcome::Taken;
  if (next_.faults.empty()) return Outcome::Disabled;
  if (next_.stop != nullptr && *next_.stop) throw Stopped();
  return Outcome::Fault;
}

Outcome Tracker::travel(std::deque<Word>& from, std::deque<Word>& to) {
  if (from.empty()) return Outcome::Disabled;
  to.insert(to.end(), state_.begin(), state_.end());
  std::copy(from.end() - std::ssize(state_), from.end(), state_.begin());
  from.resize(from.size() - state_.size());
  changed_ = true;
  return Outcome::Taken;
}

}  // namespace vervet::testing
