#include "api/command_shrinker.hpp"

#include "api/conversions.hpp"
#include "support/text.hpp"
#include "testing/shrinker.hpp"

namespace vervet::api::detail {
namespace {

Value value_of(Showable it) {
  Value value;
  it.show(it.value, value);
  return value;
}

/// A guard or a generator that throws is not the failure that is being replayed, so that gives `otherwise`.
template <class T, class Work>
T unless_it_throws(T otherwise, const Work& work) try {
  return work();
} catch (const std::bad_alloc&) {
  throw;
} catch (...) {
  return otherwise;
}

/// Plays the calls on a fresh object, and passes over those that their guards now forbid. `after` is called after the
/// start and after each call that passes.
std::optional<CommandFailure> replay(Harness& harness, std::span<const Call> calls,
                                     const std::function<void()>& after) {
  std::vector<Call> played;
  try {
    harness.sut.restart();
    after();
    for (const Call call : calls) {
      if (call.arguments == no_arguments) break;
      Command& command = *harness.commands[call.command];
      const ArgumentsId arguments = unless_it_throws(no_arguments, [&] { return command.adapt(call.arguments); });
      if (arguments == no_arguments) continue;
      played.push_back({call.command, arguments});
      command.perform(arguments);
      after();
    }
  } catch (const Stopped&) {
    throw;
  } catch (...) {
    return current_failure(std::move(played));
  }
  return std::nullopt;
}

/// To the shrinker, a step is a position in the failure's calls.
class CommandShrinker final : public testing::Shrinker {
 public:
  CommandShrinker(Harness& harness, CommandFailure& failure, FailingRun& result, const Budget& budget)
      : Shrinker(result, budget, {.steps = 20'000'000, .seconds = 30}),
        harness_(harness),
        failure_(failure),
        throw_if_late_([&budget] { throw_if_set(&budget.grace_flag()); }) {}

  /// Returns whether the failure repeats.
  bool run() {
    if (!replay(harness_, failure_.calls, throw_if_late_)) return false;
    number_the_calls();
    within_limits([&] { minimise(); });
    return true;
  }

 private:
  void number_the_calls() {
    best().run = {{Request::Kind::Start}};
    for (uint32_t i = 0; i < failure_.calls.size(); ++i) best().run.push_back({Request::Kind::Step, StepId{i}});
  }

  size_t action_of(Request request) const override { return failure_.calls[number_of(request.step)].command; }

  bool try_run(const Requests& candidate) override {
    std::vector<Call> calls;
    for (const Request request : std::span(candidate).subspan(1))
      calls.push_back(failure_.calls[number_of(request.step)]);
    return try_calls(calls);
  }

  bool try_calls(const std::vector<Call>& calls) {
    spend(calls.size() + 1);
    std::optional<CommandFailure> again = replay(harness_, calls, throw_if_late_);
    if (!again || again->difference.has_value() != failure_.difference.has_value()) return false;
    failure_ = std::move(*again);
    number_the_calls();
    return true;
  }

  bool simplify_arguments(size_t position) override {
    bool improved = false;
    while (position > 0 && position <= failure_.calls.size() && simplify_call(position - 1)) improved = true;
    return improved;
  }

  bool simplify_call(size_t index) {
    const Call call = failure_.calls[index];
    spend(index);
    if (replay(harness_, std::span(failure_.calls).first(index), throw_if_late_)) return false;
    const auto simplifications = [&] { return harness_.commands[call.command]->simplifications(call.arguments); };
    for (const Simplification& change : unless_it_throws(std::vector<Simplification>(), simplifications)) {
      std::vector<Call> alone = failure_.calls;
      alone[index].arguments = harness_.commands[call.command]->rewrite(call.arguments, change, false);
      // A key that is put and then looked up must change in both places.
      std::vector<Call> everywhere = alone;
      for (Call& each : everywhere)
        each.arguments = harness_.commands[each.command]->rewrite(each.arguments, change, true);
      if (try_calls(everywhere) || (everywhere != alone && try_calls(alone))) return true;
    }
    return false;
  }

  Harness& harness_;
  CommandFailure& failure_;
  std::function<void()> throw_if_late_;
};

/// A long run over a growing object would take quadratic room, so its long values keep only their ends.
Value abridged(Value record) {
  constexpr size_t kept = 40;
  for (Value& field : record.items) {
    const std::string text = to_string(field);
    const size_t size = count_characters(text);
    if (size > 2 * kept) field = Value::name(shorten(text, kept).append(skip_characters(text, size - kept)));
  }
  return record;
}

/// The calls with their arguments, and without states.
std::vector<ShownStep> show_calls(const Harness& harness, std::span<const Call> calls) {
  std::vector<ShownStep> steps{{.action = "start"}};
  for (const Call call : calls) {
    ShownStep& step = steps.emplace_back(ShownStep{.action = harness.specs[call.command]->name.text});
    if (call.arguments == no_arguments) continue;
    for (const Showable argument : harness.commands[call.command]->arguments(call.arguments))
      step.arguments.emplace_back("arg" + std::to_string(step.arguments.size() + 1), value_of(argument));
  }
  return steps;
}

/// Replays the failure to learn the state after each step, as far as there is time. Returns whether it passed.
bool add_states(Harness& harness, const CommandFailure& failure, std::vector<ShownStep>& steps, const Budget& budget) {
  constexpr size_t long_run = 200;
  static const Keys no_keys;
  Value state{.kind = Value::Kind::Record, .keys = &no_keys};
  size_t known = 0;
  bool passed = false;
  try {
    passed = !replay(harness, failure.calls, [&] {
      state = as_record(value_of(harness.sut.baseline()));
      if (failure.calls.size() > long_run) state = abridged(std::move(state));
      steps[known++].state = state;
      throw_if_set(&budget.grace_flag());
    });
  } catch (const Stopped&) {
    passed = false;
  }
  for (ShownStep& step : std::span(steps).subspan(known)) step.state = state;
  if (failure.difference && failure.difference->name.empty())
    steps.back().state = as_record(failure.difference->expected);
  return passed;
}

}  // namespace

CommandFailure current_failure(std::vector<Call> calls) {
  try {
    throw;
  } catch (Difference& difference) {
    return {std::move(calls), std::move(difference)};
  } catch (...) {
    return {std::move(calls), std::nullopt, mismatch_about_exception()};
  }
}

FailingRun shrink_and_show(Harness& harness, CommandFailure failure, const Budget& budget) {
  FailingRun result{.original_length = failure.calls.size()};
  const bool can_replay = failure.calls.empty() || failure.calls.back().arguments != no_arguments;
  if (!can_replay)
    result.notes.emplace_back("that came from the guard or a generator of the last command, so the run is not shrunk");
  try {
    result.flaky = can_replay && !CommandShrinker(harness, failure, result, budget).run();
  } catch (const Stopped&) {
    result.notes.push_back("shrinking stopped, and the later states are not shown: " + budget.why_stopped());
  }
  const auto steps = std::make_shared<std::vector<ShownStep>>(show_calls(harness, failure.calls));
  result.flaky |= add_states(harness, failure, *steps, budget) && can_replay;
  result.trace = {failure.calls.size(), [steps](size_t position) { return (*steps)[position]; }};
  result.mismatch = failure.difference ? mismatch_about({&*failure.difference, 1}) : failure.error;
  return result;
}

}  // namespace vervet::api::detail
