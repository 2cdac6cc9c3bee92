#include "testing/random_tester.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace vervet::testing {

RandomTester::RandomTester(std::vector<bool> usable_actions, const Random& stream, uint64_t longest_stall,
                           const Budget& budget)
    : budget_(budget),
      random_(stream),
      swarm_(std::move(usable_actions), random_),
      longest_stall_(longest_stall),
      length_limit_(std::min<uint64_t>(uint64_t{1} << 24, budget.limits().max_memory.value_or(SIZE_MAX) / 256)) {}

bool RandomTester::take(uint64_t steps) {
  constexpr uint64_t most_idle_runs = 1000;
  constexpr uint64_t steps_before_long_runs = 256;
  wanted_ = steps;
  while (!is_over()) {
    if (idle_runs_ > most_idle_runs) return false;
    if (taken_ >= steps_before_long_runs && taken_ > 4 * longest_run_) {
      take_long_run();
    } else {
      take_ordinary_run();
    }
  }
  return true;
}

void RandomTester::take_ordinary_run() {
  if (!begin()) return;
  const auto due_at = [&](size_t index) { return spent_[index] + (ordinary_lengths[index] / 4); };
  for (size_t index = 0; index < ordinary_lengths.size(); ++index) {
    if (due_at(index) < due_at(length_class_)) length_class_ = index;
  }
  while ((length_ < ordinary_lengths[length_class_] && stall_ < longest_stall_) || is_on_a_route()) {
    if (!advance()) break;
  }
  spent_[length_class_] += length_;
  longest_run_ = std::max(longest_run_, length_);
}

/// An action such as `close` would end the run, or leave it little to do, long before its time. So an attempt that gets
/// stuck early is followed by another, which also avoids the last action that changed the state.
void RandomTester::take_long_run() {
  longest_run_ = 2 * taken_;
  const uint64_t length = std::min(longest_run_, length_limit_);
  const uint64_t last_retry = taken_ + (length / 2);
  bool met_dead_end = false;
  is_in_long_run_ = true;
  while (!is_over() && begin()) {
    std::optional<size_t> culprit;
    const auto can_retry = [&] { return culprit && taken_ < last_retry; };
    while (length_ < length && !(stall_ >= longest_stall_ && can_retry())) {
      // A state that no longer changes may be where the real work is done, as after `log_in`, so it gets half the run.
      if (length_ == length / 2 && !met_dead_end) swarm_.avoid_nothing();
      if (!advance()) break;
      if (stall_ == 0 && !swarm_.avoids(last_action())) culprit = last_action();
    }
    if (length_ == length || !can_retry()) break;
    met_dead_end |= stall_ < longest_stall_;
    swarm_.avoid(*culprit);
  }
  is_in_long_run_ = false;
  swarm_.avoid_nothing();
}

bool RandomTester::begin() {
  budget_.throw_if_stopped();
  ++idle_runs_;
  length_ = 0;
  stall_ = 0;
  const Effect effect = start_run();
  has_ended_ = effect == Effect::EndedTest;
  return !has_ended_ && effect != Effect::EndedRun;
}

bool RandomTester::advance() {
  if (is_over()) return false;
  budget_.throw_if_stopped();
  const Effect effect = take_step();
  has_ended_ = effect == Effect::EndedTest;
  if (has_ended_ || effect == Effect::EndedRun) return false;
  stall_ = effect == Effect::ChangedState ? 0 : stall_ + 1;
  idle_runs_ = 0;
  ++length_;
  ++taken_;
  return true;
}

void require_actions_to_have_run(TestResult& result, std::span<const std::string> missing) {
  if (result.result() != Result::Holds || missing.empty()) return;
  result.incomplete =
      fmt::format("the monkey never ran {}; give it more steps, or excuse what cannot happen", in_words(missing));
}

}  // namespace vervet::testing
