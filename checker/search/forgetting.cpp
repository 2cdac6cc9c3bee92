#include "search/forgetting.hpp"

#include <fmt/core.h>

#include <map>

#include "search/trace_reconstruction.hpp"
#include "support/text.hpp"
#include "system/expansion.hpp"

namespace vervet {
namespace {

constexpr size_t longest_unrolled_loop = 100'000;

/// Repeats the loop until a round ends in the true state in which one began. Returns nothing if that takes too long.
std::optional<Trace> with_closed_loop(const TransitionSystem& system, const Trace& once, size_t loop, Budget& budget) {
  const size_t words = system.signature().words();
  const std::span<const StepId> round = once.steps().subspan(loop + 1);
  std::vector<StepId> steps(once.steps().begin(), once.steps().end());
  std::map<std::vector<Word>, size_t> round_began_at{{{once.state(loop), once.state(loop) + words}, loop}};
  std::vector<Word> state(once.state(once.length()), once.state(once.length()) + words);
  Successors next(system.signature(), 1);
  next.stop = &budget.grace_flag();
  while (round_began_at.emplace(state, steps.size() - 1).second) {
    if (steps.size() - once.steps().size() >= longest_unrolled_loop) return std::nullopt;
    for (const StepId step : round) {
      expand_all(system, {state.data(), 1}, range_of_one(step), next, [] { return true; });
      state = next.states;
      steps.push_back(step);
    }
  }
  Trace closed = replay_within(budget, system, steps);
  closed.close_loop(round_began_at[state]);
  if (closed.length() > once.length()) closed.doubt_shortest();
  return closed;
}

}  // namespace

void ForgottenSlots::forget(Word* state) const {
  for (const Mask& mask : always) state[mask.word] &= ~mask.bits;
  for (const Control& control : controls) {
    for (const Mask& mask : control.dead_at_value[get_bits(state, control.offset, control.width)])
      state[mask.word] &= ~mask.bits;
  }
}

void ForgetfulSystem::expand(StateBatch states, Range& steps, Successors& out) const {
  ForwardingSystem::expand(states, steps, out);
  for (size_t row = 0; row < out.count; ++row) slots_.forget(&out.states[row * out.words]);
}

void recall_values(const TransitionSystem& original, Evidence& evidence, Budget& budget) {
  if (!evidence.trace) return;
  const Trace forgetful = std::move(*evidence.trace);
  evidence.trace.reset();
  const std::optional<std::string> limit = budget.attempt([&] {
    Trace once = Trace::replay(original, forgetful.steps(), &budget.grace_flag());
    if (const std::optional<size_t> loop = forgetful.loop()) {
      evidence.trace = with_closed_loop(original, once, *loop, budget);
      if (!evidence.trace) {
        evidence.notes.push_back(
            fmt::format("the last {} can be repeated for ever, but the forgotten variables do not come back to their "
                        "values within {} steps",
                        counted(once.length() - *loop, "step"), with_commas(longest_unrolled_loop)));
      }
    }
    if (!evidence.trace) evidence.trace = std::move(once);
    if (forgetful.is_shortest_in_doubt()) evidence.trace->doubt_shortest();
  });
  if (limit) evidence.notes.push_back(note_on_lost_trace(*limit));
}

}  // namespace vervet
