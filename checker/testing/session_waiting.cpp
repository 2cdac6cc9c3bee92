// The part of a Session that waits for what the program does by itself. No verdict depends on how long that takes,
// except that a fair step must come within the step timeout.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "testing/session.hpp"

namespace vervet::testing {
namespace {

// These are seconds.
constexpr double shortest_pause = 0.0002;
constexpr double longest_pause = 0.02;
constexpr double least_wait = 0.02;
constexpr double least_watch = 0.1;
constexpr double watch_at_unknown_pace = 0.5;
constexpr double first_ration = 2;
/// A step that takes this many times as long as any before it is not waited for, unless it is fair.
constexpr double delay_margin = 3;
/// A step that no reply shows at once is given four times as long each time that it was late, up to this many times.
constexpr uint32_t most_times_late = 5;
constexpr double first_allowance = 0.001;

/// Pauses get longer, so that a quick step is seen soon, and a slow one costs few requests.
void pause_after(double waited) {
  std::this_thread::sleep_for(std::chrono::duration<double>(std::clamp(waited / 4, shortest_pause, longest_pause)));
}

}  // namespace

std::optional<StepId> Session::await(StepId step) {
  if (!ahead_.empty() && ahead_.front() == step) {
    ahead_.erase(ahead_.begin());
    return step;
  }
  const bool has_strayed = !ahead_.empty();
  ahead_.clear();
  const Outcome outcome = model_.probe(step);
  if (outcome == Outcome::Fault && compares_ && !model_.fault_of({.step = step}).is_cut) {
    Requests run = run_;
    run.push_back({.step = step});
    note_model_error(std::move(run));
  }
  if (outcome != Outcome::Taken) return std::nullopt;

  SpontaneousAction& action = spontaneous_[signature_.action_index(step)];
  const std::vector<Obligations::Constraint> constraints = obligations_.met_by(model_.state().data(), step);
  action.is_fair |= !constraints.empty();
  const StateSet& possible = possible_.states();
  const auto is_owed = [&] {
    return !constraints.empty() && (obligations_.unmet(possible, constraints) || obligations_.must_move(possible));
  };
  double allowance = unseen_delay;
  for (const Obligations::Constraint& constraint : constraints) {
    awaited_[constraint] = signature_.action_index(step);
    const auto found = evidence_.find(constraint);
    if (found == evidence_.end() || found->second.was_shown) continue;
    const uint32_t times = std::min(found->second.times_late, most_times_late);
    allowance = std::max(allowance, first_allowance * std::pow(4, times - 1));
  }
  const bool is_rationed = is_waiting_rationed();
  double patience = is_rationed ? 0 : connection_.patience();
  if (action.was_awaited_in_vain && !is_owed())
    patience = std::min(patience, std::max(least_wait, delay_margin * action.longest_delay));

  const Instant start = std::chrono::steady_clock::now();
  const double waited_before = seconds_waited_;
  bool has_moved = false;
  // The time is read before each request, so a delay in this process is never blamed on the program.
  for (double waited = 0;; pause_after(waited), waited = seconds_since(start)) {
    const std::optional<bool> moved = observe(has_moved ? no_step : step, waited >= std::min(patience, allowance));
    seconds_waited_ = waited_before + seconds_since(start);
    if (!moved) return std::nullopt;
    if (*moved && waited > allowance) {
      action.longest_delay = std::max(action.longest_delay, waited);
      connection_.longest_delay = std::max(connection_.longest_delay, waited);
    }
    if (!has_moved && !ahead_.empty() && ahead_.front() == step) {
      ahead_.erase(ahead_.begin());
      return has_strayed ? no_step : step;
    }
    has_moved |= *moved;
    // Other steps must not hide that this one never comes.
    if (is_rationed || (has_moved && !obligations_.unmet(possible, constraints))) return no_step;
    if (waited >= patience) break;
  }
  if (is_owed()) {
    run_.push_back({.step = has_moved ? obligations_.unmet(possible, constraints).value_or(step) : step});
    throw TestFailure(Mismatch::Cause::Hang,
                      fmt::format("{} is fair, and the program did not do it within the step timeout",
                                  signature_.action_of(run_.back().step).name));
  }
  action.was_awaited_in_vain = waited_in_vain_ = true;
  return std::nullopt;
}

bool Session::is_waiting_rationed() const {
  return rations_waiting && seconds_waited_ > first_ration + (seconds_since(created_) / 2);
}

/// Only the result and the refusal tell of the moment of the request, as spontaneous steps may precede the reply.
void Session::note_finding(std::span<const PossibleStates::Way> direct, const Ways& agreeing) {
  std::set<std::pair<Outcome, std::vector<Word>>> answers;
  for (const PossibleStates::Way& way : agreeing) answers.emplace(way.outcome, way.result);
  finding_ = {};
  std::vector<bool> is_found(possible_.size());
  for (const PossibleStates::Way& way : direct) {
    if (!answers.contains({way.outcome, way.result})) continue;
    is_found[way.source] = true;
    finding_.changed_nothing &= way.state == possible_.states()[way.source];
  }
  for (uint32_t source = 0; source < is_found.size(); ++source)
    (is_found[source] ? finding_.states : finding_.ruled_out).push_back(possible_.states()[source]);
}

std::vector<Obligations::Constraint> Session::weigh_finding(bool is_revised) {
  std::vector<Obligations::Constraint> unmet;
  if (finding_.ruled_out.empty() || !compares_) return unmet;
  const auto closure_of = [&](const std::vector<std::vector<Word>>& states) {
    StateSet closure(system_, spontaneous_steps(signature_), &stop_);
    for (const std::vector<Word>& state : states) closure.add(state);
    closure.close();
    return closure;
  };
  const StateSet found = closure_of(finding_.states);
  for (const auto& [constraint, action] : awaited_) {
    const auto known = evidence_.find(constraint);
    if (is_revised && obligations_.unmet(found, {&constraint, 1})) {
      ++evidence_.try_emplace(constraint, Evidence{action}).first->second.times_late;
      unmet.push_back(constraint);
    } else if (known != evidence_.end() && !known->second.was_shown && !obligations_.is_enabled(found, constraint)) {
      known->second.was_shown = obligations_.is_enabled(closure_of(finding_.ruled_out), constraint);
    }
  }
  return unmet;
}

void Session::poll(Request request, std::span<const Obligations::Constraint> constraints) {
  // The run that shows the failure again waits for the step, and then asks.
  Requests failing = run_;
  while (failing.back().has_step() && is_spontaneous(signature_, failing.back().step)) failing.pop_back();
  // Between two requests the program goes from one of these states to another, so `unmet` speaks for all that time.
  std::set<std::vector<Word>> states(finding_.states.begin(), finding_.states.end());
  const Instant start = std::chrono::steady_clock::now();
  const double waited_before = seconds_waited_;
  const double patience = connection_.patience();
  for (double waited = 0; steps_left > 0; pause_after(waited), waited = seconds_since(start)) {
    throw_if_set(&stop_);
    --steps_left;
    if (!model_.names_members(request.step) || lacks_id(request) || !send_open(request)) return;
    seconds_waited_ = waited_before + seconds_since(start);
    weigh_finding(false);
    states.insert(finding_.states.begin(), finding_.states.end());
    StateSet found(system_, spontaneous_steps(signature_), &stop_);
    found.add(finding_.states[0]);
    for (const std::vector<Word>& state : states) found.add(state);
    found.close();
    const std::optional<StepId> step = obligations_.unmet(found, constraints);
    if (!step) connection_.longest_delay = std::max(connection_.longest_delay, waited);
    if (!step || !finding_.changed_nothing) return;
    if (waited < patience) continue;
    run_ = std::move(failing);
    run_.insert(run_.end() - 1, {.step = *step});
    throw TestFailure(Mismatch::Cause::Hang,
                      fmt::format("{} is fair, and {} shows that the program did not do it within the step timeout",
                                  signature_.action_of(*step).name, signature_.action_of(request.step).name));
  }
  throw OutOfSteps();
}

std::optional<StepId> Session::watch() {
  const double delay = connection_.longest_delay;
  const double duration =
      watch_factor * (delay > 0 ? std::max(least_watch, delay_margin * delay) : watch_at_unknown_pace);
  const Instant start = std::chrono::steady_clock::now();
  for (double waited = 0;; pause_after(waited), waited = seconds_since(start)) {
    if (!observe(no_step, false)) return std::nullopt;
    if (waited >= std::min(duration, connection_.patience())) return StepId{};
  }
}

std::optional<bool> Session::observe(StepId awaited, bool assumes_it) {
  throw_if_set(&stop_);
  const Request request{Request::Kind::Observe};
  Ways ways = possible_.ways(request);
  if (awaited != no_step) ways.insert(ways.begin() + (assumes_it ? 0 : 1), possible_.way_of(awaited));
  const size_t length = run_.size();
  const std::optional<bool> is_revised = exchange(request, ways);
  if (!is_revised) return std::nullopt;
  return *is_revised || run_.size() > length;
}

std::vector<std::string> Session::fair_actions_never_shown() const {
  std::vector<std::string> names;
  std::set<size_t> always_late;
  for (const auto& [constraint, evidence] : evidence_) {
    if (evidence.times_late > most_times_late && !evidence.was_shown) always_late.insert(evidence.action);
  }
  for (const auto& [index, action] : spontaneous_) {
    const bool is_unseen = always_late.contains(index) || (action.is_fair && action.was_followed && !action.was_shown);
    if (is_unseen && !signature_.actions[index].is_excused()) names.push_back(signature_.actions[index].name);
  }
  return names;
}

}  // namespace vervet::testing
