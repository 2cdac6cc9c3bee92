// The part of a Session that waits for what the program does by itself. No verdict depends on how long that takes,
// except that a fair step must come within the step timeout.
#include <fmt/core.h>

#include <algorithm>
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
  const bool is_rationed = rations_waiting && seconds_waited_ > first_ration + (seconds_since(created_) / 2);
  double patience = is_rationed ? 0 : connection_.patience();
  if (action.was_awaited_in_vain && !is_owed())
    patience = std::min(patience, std::max(least_wait, delay_margin * action.longest_delay));

  const Instant start = std::chrono::steady_clock::now();
  const double waited_before = seconds_waited_;
  bool has_moved = false;
  // The time is read before each request, so a delay in this process is never blamed on the program.
  for (double waited = 0;; pause_after(waited), waited = seconds_since(start)) {
    const std::optional<bool> moved = observe(has_moved ? no_step : step, waited >= std::min(patience, unseen_delay));
    seconds_waited_ = waited_before + seconds_since(start);
    if (!moved) return std::nullopt;
    if (*moved && waited > unseen_delay) {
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
  for (const auto& [index, action] : spontaneous_) {
    if (action.is_fair && action.was_followed && !action.was_shown && !signature_.actions[index].is_excused())
      names.push_back(signature_.actions[index].name);
  }
  return names;
}

}  // namespace vervet::testing
