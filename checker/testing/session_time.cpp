// The part of a Session that lets time pass. A step of time is as long as the model's constants allow, so a timer that
// fires anywhere within it would seem to fire at its end. The program is therefore asked one unit before that end too.
#include <algorithm>

#include "testing/session.hpp"

namespace vervet::testing {
namespace {

/// Whether a wait was too quick for a real clock, whose unit is taken to be a millisecond or more.
bool is_too_quick(int64_t units, double seconds) {
  return seconds < std::clamp(static_cast<double>(units) * 0.0005, 0.005, 0.1);
}

}  // namespace

bool Session::splits(Request request) const {
  return request.kind == Request::Kind::Step && request.step == signature_.elapse() && connection_.advance_clocks &&
         compares_ && !sends_undo && !may_be_between_steps_;
}

bool Session::begin_wait(Request request, const Ways& all) {
  if (!splits(request)) return false;
  const int64_t time = signature_.action_of(request.step).traits.duration - 1;
  StateSet late(system_, spontaneous_steps(signature_), &stop_);
  std::vector<uint32_t> sources;
  for (const PossibleStates::Way& way : all) {
    std::vector<Word> state = possible_.states()[way.source];
    connection_.advance_clocks(state.data(), time);
    if (late.add(state)) sources.push_back(way.source);
  }
  late.close();
  Ways ways;
  std::vector<StepId> steps;
  for (uint32_t member = 0; member < late.size(); ++member) {
    ways.push_back({sources[late.path_to(member, steps)], no_step, Outcome::Taken, late[member]});
    may_be_between_steps_ |= connection_.advance_clocks(ways.back().state.data(), 0);
  }
  if (may_be_between_steps_) return false;

  const Instant start = std::chrono::steady_clock::now();
  connection_.send_wait(time);
  run_.push_back(request);
  const Reply reply = sut_.perform(request);
  connection_.has_fake_clock |= is_too_quick(time, seconds_since(start));
  if (ids_ != nullptr) prepare_ids(request, reply, ways);
  const bool may_be_elsewhere = late.is_open() || possible_.states().is_open();
  if (!may_be_elsewhere) check_before_end_of_wait(ways);
  for (const Ways& answers :
       may_be_elsewhere || ids_ != nullptr ? std::vector<Ways>() : getters_that_change(ways, all)) {
    const Request getter{.step = answers[0].step};
    connection_.send(getter, ways[0].state.data());
    sut_.perform(getter);
    check_before_end_of_wait(answers);
  }
  run_.pop_back();
  return true;
}

void Session::check_before_end_of_wait(const Ways& ways) {
  const auto fits = [&](const PossibleStates::Way& way) { return sut_.agrees(expectation_of(way)); };
  if (std::ranges::any_of(ways, fits) || (ids_ != nullptr && may_fit_with_other_ids(ways))) return;
  // A real clock also runs between the waits, so it may rightly be a unit ahead.
  try {
    if (connection_.has_fake_clock) sut_.compare(expectation_of(ways[0]));
  } catch (TestFailure& failed) {
    failed.mismatch.message = "1 unit of time before the last wait ends, " + failed.mismatch.message;
    throw;
  }
  excused_an_early_change_ = true;
}

std::vector<Session::Ways> Session::getters_that_change(const Ways& before_end, const Ways& all) {
  constexpr uint32_t most_argument_lists = 64;
  StateSet at_end(system_, spontaneous_steps(signature_), &stop_);
  for (const PossibleStates::Way& way : all) {
    if (way.outcome == Outcome::Taken) at_end.add(way.state);
  }
  at_end.close();
  Oracle probe(system_, &stop_);
  probe.keep_history(false);
  const auto answer = [&](const std::vector<Word>& state, StepId step) -> std::optional<std::vector<Word>> {
    probe.jump_to(state.data());
    if (probe.apply({.step = step}) != Outcome::Taken || probe.changed()) return std::nullopt;
    return std::vector(probe.result(), probe.result() + signature_.result_words);
  };
  std::vector<Ways> getters;
  for (const ActionInfo& action : signature_.actions) {
    const StepId first{action.steps.begin};
    if (!action.has_result || action.steps.empty() || action.has_slots() || is_spontaneous(signature_, first) ||
        probe.leaves_a_choice(first))
      continue;
    for (uint32_t i = 0; i < std::min<uint32_t>(action.steps.size(), most_argument_lists); ++i) {
      const StepId step{action.steps.begin + i};
      Ways answers;
      for (const PossibleStates::Way& way : before_end) {
        if (auto result = answer(way.state, step))
          answers.push_back({way.source, step, Outcome::Taken, way.state, *result});
      }
      bool changes = false;
      for (uint32_t end = 0; end < at_end.size() && answers.size() == before_end.size() && !changes; ++end)
        changes = std::ranges::none_of(answers, [later = answer(at_end[end], step)](const PossibleStates::Way& way) {
          return way.result == later;
        });
      if (changes) getters.push_back(std::move(answers));
    }
  }
  return getters;
}

}  // namespace vervet::testing
